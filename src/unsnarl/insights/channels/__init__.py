"""Channel health: what each channel is about, and which ones overlap, divide or drift."""

from unsnarl.insights.channels.survey import ChannelSurvey, Health, channel_health

__all__ = ["ChannelSurvey", "Health", "channel_health"]
