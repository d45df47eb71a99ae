"""What a live feed or a bot does: one message at a time, with no import."""

import unsnarl
from unsnarl.store import upkeep


def test_a_kept_message_is_found_at_once_and_a_discarded_one_never_again(store, chat):
    said = chat(("ada", "why does the pump stall?"), ("bo", "bleed it", {"reply_to": "1"}))
    results = list(unsnarl.analyze(said))
    with store.database.write() as db:
        assert [upkeep.keep(db, result) for result in (*results, results[1])] == [1, 2, 2]
    assert [len(found.conversation.messages) for found in store.search("pump bleed")] == [2]
    with store.database.write() as db:
        upkeep.discard(db, ["1"])
        assert upkeep.keep(db, results[0]) is None
    assert [len(store.search(word)) for word in ("pump", "bleed")] == [0, 1]
