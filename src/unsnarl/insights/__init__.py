"""What analysed messages add up to: conversations, their titles, and questions."""

from unsnarl.insights.grouping import Conversation, conversations, select
from unsnarl.insights.titles import title

__all__ = ["Conversation", "conversations", "select", "title"]
