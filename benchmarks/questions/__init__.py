"""How right the list of unanswered questions is, against model-labelled logs."""
