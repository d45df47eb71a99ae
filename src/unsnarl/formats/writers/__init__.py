"""One writer a file. Each streams analysed messages to a file or folder that it is handed."""
