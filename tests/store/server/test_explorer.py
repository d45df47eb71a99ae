from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import unsnarl


def view(client, name, **settings):
    response = client.get(f"/views/{name}", params=settings)
    assert response.status_code == 200, response.text
    return response.json()


def test_the_figures_follow_the_store_through_imports_corrections_and_forgetting(
    store, serve, sample
):
    client = serve(store)
    for step in (
        lambda: store.add(sample[40:100]),
        lambda: store.add(sample[:40]),
        lambda: store.correct("threads", "3", parent="1"),
        lambda: store.forget(people=["kwame"]),
    ):
        step()
        results, overview = list(store.messages()), view(client, "overview")
        conversations = list(unsnarl.conversations(results))
        assert overview["messages"] == sum(p["count"] for p in overview["week"]) == len(results)
        assert overview["conversations"] == len(conversations)
        assert {person["name"]: (said, held) for person, said, held in overview["people"]} == {
            name: (said, sum(name in each.people for each in conversations))
            for name, said in Counter(result.author for result in results).items()
        }
        statuses = Counter(question.status for question in unsnarl.questions(results))
        assert Counter(view(client, "questions")["counts"]) == statuses


def test_lists_come_in_pages_and_a_link_finds_its_page(client, local, chat):
    local.add(chat(*(("ada", f"note {n}", {"root": f"r{min(n, 90)}"}) for n in range(400))))
    pages = [view(client, "conversations", order="oldest", page=n) for n in (0, 40, 80)]
    assert [number for page in pages for number in page["listed"]] == list(range(1, 92))
    assert view(client, "conversations", order="oldest", at=50)["listed"] == pages[1]["listed"]
    assert view(client, "conversations", order="longest")["excerpt"]["wholes"][-1]["size"] == 310
    assert view(client, "log", at=160)["listed"] == list(range(151, 301))
    assert [view(client, "reader", at=400)[end] for end in ("earlier", "later")] == [390, None]
    for settings, total in [({"q": "note 7"}, 1), ({"person": 9}, 0), ({"to": "2024-03-04"}, 0)]:
        assert view(client, "conversations", **settings)["page"]["total"] == total


def test_every_view_copes_with_nothing_and_with_awkward_messages(client, local):
    from unsnarl.server.explorer.views import VIEWS

    awkward = [{"text": "why \ud83d?"}, {"text": "", "time": "0001-01-02T00:00:00Z"}]
    for rows in ([], awkward[:1], [*awkward, {"text": "x", "time": "9999-01-01T00:00:00Z"}]):
        local.add(rows)
        for name in VIEWS:
            for settings in ({}, {"at": 99, "page": 99, "q": "'"}, {"at": 1, "order": "?"}):
                view(client, name, **settings)
    assert client.get("/views/log?at=-1").status_code == 422


def test_search_and_asked_before(client, local, chat):
    local.add(
        chat(
            ("ada", "how do I reset my router password?", {"root": "a"}),
            ("bo", "hold the button at the back for ten seconds", {"root": "a"}),
            ("cy", "which compost is best for tomatoes?", {"root": "b"}),
            ("di", "use a peat-free one", {"root": "b"}),
            ("ed", "I forgot the password of my router, how can I reset it?", {"root": "c"}),
        )
    )
    (found,) = client.get("/api/search?q=peat-free").json()
    assert found["message_ids"] == ["3", "4"]
    (earlier,) = client.get("/api/messages/5/asked-before").json()
    assert (earlier["question"]["id"], earlier["answer"]["id"]) == ("1", "2")
    assert client.get("/api/messages/1/asked-before").json() == []
    assert client.get("/api/asked-before?text=compost for tomatoes").json()[0]["number"] == 3
    assert "no channel" in client.get("/api/search?q=x&channel=absent").json()["detail"]


def test_corrections_made_at_once_are_all_saved_and_leave_the_queue(store, serve, sample):
    store.add(sample[:60])
    client = serve(store)
    queue = client.get("/api/review/threads?limit=12").json()
    certainties = [case["certainty"] for case in queue]
    assert len(queue) == 12
    assert certainties == sorted(certainties)

    def correct(case):
        path = f"/api/messages/{case['number']}/corrections/threads"
        view(client, "overview")
        return client.put(path, json={"parent": case["id"]}).json()["parent_source"]

    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(correct, queue)) == {"corrected"}
    corrected = {result.id for result in store.messages() if result.parent_source == "corrected"}
    assert corrected == {case["id"] for case in queue}
    assert corrected.isdisjoint(case["id"] for case in client.get("/api/review/threads").json())
    withdrawn = client.delete(f"/api/messages/{queue[0]['number']}/corrections/threads").json()
    assert (withdrawn["parent"], withdrawn["parent_source"]) == (queue[0]["parent"], "inferred")
