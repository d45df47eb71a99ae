"""What analysed messages add up to: conversations, their titles, and questions."""

from unsnarl.insights.answers import Question, questions
from unsnarl.insights.grouping import Conversation, conversations, select
from unsnarl.insights.ledger import Ledger
from unsnarl.insights.sides import Argument, arguments
from unsnarl.insights.titles import title

__all__ = [
    "Argument",
    "Conversation",
    "Ledger",
    "Question",
    "arguments",
    "conversations",
    "questions",
    "select",
    "title",
]
