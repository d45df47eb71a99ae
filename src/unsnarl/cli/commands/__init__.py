"""The commands. Each is imported only when it is run, so that starting is quick."""

SUMMARY = "Make messy group chat readable, offline. Start with: unsnarl demo"

#: By heading: a command's name, its module and function, and what it does.
COMMANDS = {
    "Read and analyse": [
        ("demo", "chat:demo", "Write a report on a bundled sample of chat."),
        ("analyze", "chat:analyze", "Run every analysis on an export, and write a report."),
        ("questions", "questions:questions", "List the questions that nobody answered."),
        ("threads", "chat:threads", "Link each message to its parent and its conversation."),
        ("normalize", "normalize:normalize", "Put noisy text into standard spelling."),
        ("segment", "segment:segment", "Find where a new paragraph, section or topic begins."),
        ("stance", "stance:stance", "Say whether each reply attacks or supports its parent."),
        ("route", "chat:route", "Say which channel each message belongs in."),
        ("convert", "chat:convert", "Write an export in another format, with no analysis."),
    ],
    "Keep an archive": [
        ("import", "archive:import_", "Add an export to the store. Overlaps and repeats are safe."),
        ("search", "archive:search", "Find whole conversations in the store."),
        ("export", "archive:export", "Write the store out, in any output format."),
        ("forget", "archive:forget", "Remove messages for good. No import will bring them back."),
        ("serve", "serve:serve", "Explore, search and correct the store in a browser."),
        ("retrain", "archive:retrain", "Learn from the store's corrections, if that is no worse."),
    ],
    "Models": [
        ("train", "learning:train", "Train a model, or adapt the bundled one to your community."),
        ("evaluate", "learning:evaluate", "Score a model against labelled data."),
        ("models", "learning:models", "List the bundled models."),
    ],
    "More": [
        ("bot", "bot:bot", "Point misplaced and repeated questions the right way, quietly."),
        (
            "collect",
            "collect:collect",
            "Fetch chat from a platform's API, or articles to train on.",
        ),
        ("completion", "completion:completion", "Print the script that makes Tab complete."),
    ],
}
