"""What a routing model fixes, and what a workspace's admin may say about a channel."""

from typing import Annotated

import msgspec
from msgspec import Meta

from unsnarl.analyses.settings import Count, NonNegative, Positive


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """The `config` of a routing model. docs/routing-comparisons.md measures each switch."""

    #: A message counts half once its channel has had this many more. None never forgets.
    half_life: Annotated[float, Meta(ge=20)] | None = 2000
    #: The weight of each of the method's opinions on the text, until the workspace's own openers
    #: say better.
    text_weights: tuple[Positive, ...] = (0.7, 0.8)
    adapt_weights: bool = True
    #: The weights of a channel's share of openers, its openers in the last minutes, and its latest
    #: messages on the same subject. 0 switches a cue off.
    share_weight: float = 0.8
    activity_weight: float = 0.1
    echo_weight: float = 0.15
    #: A message that links to a #channel is seldom posted there.
    link_weight: float = 3.0
    #: An opener says more about what a channel is for than a reply does.
    opener_weight: Positive = 3
    #: Fit the encoder's axes to the workspace.
    adapt_vectors: bool = True
    #: Start from each channel's name, description and keywords.
    profiles: bool = True
    #: Learn which channels' topics tend to be posted in which others.
    spillover: bool = True
    channel_thresholds: bool = False
    #: A veteran is nudged only at this much more log-odds.
    veteran_slack: NonNegative = 1.0
    skip_generic: bool = True
    skip_catch_all: bool = True
    #: The least margin of a suggestion, for a method that does not set its own from a budget.
    margin: float | None = None
    #: The size of a channel's signature, for `wmd`.
    n_words: Count = 180


class Channel(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What is known about a channel apart from its messages."""

    description: str | None = None
    #: The most telling first.
    keywords: tuple[str, ...] = ()
    #: Multiplies the budget for messages posted here: 0 never nudges, and 2 twice as often.
    sensitivity: Annotated[float, Meta(ge=0, le=100)] = 1.0
    #: Anything goes here, so nothing is sent to it or from it. By default, its name decides.
    catch_all: bool | None = None
