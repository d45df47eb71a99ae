"""What analysed messages add up to: conversations, their titles, and questions."""

from unsnarl.insights.answers import Question, questions, with_questions
from unsnarl.insights.grouping import Conversation, conversations, select
from unsnarl.insights.titles import title

__all__ = [
    "Conversation",
    "Question",
    "conversations",
    "questions",
    "select",
    "title",
    "with_questions",
]
