import json
import re


def test_each_analysis_answers(client, local, sample):
    local.add(sample[:150])

    def post(path, **body):
        response = client.post(f"/api/{path}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    assert post("normalize", text="c u tmrw")["normalized"] == "see you tomorrow"
    assert post("stance", parent="it runs at night", reply="that's wrong")["stance"] == "attack"
    text = "The pump stalls. It has air in it. Bleed it first. " * 6
    parts = [part["text"] for part in post("segments", text=text, max_size=120)]
    assert ("".join(parts), max(map(len, parts)) <= 120) == (text, True)
    route = post("routing", text="which solenoid valve works with a 12 V relay?")
    assert route["channel_scores"].keys() == {message.channel for message in sample[:150]}
    assert route["suggest_reason"]["words"]

    said = [
        {"author": "ada", "text": "how do I reset it?"},
        {"author": "bo", "text": "@ada run it"},
    ]
    assert [each["parent"] for each in post("threads", messages=said)] == ["1", "1"]
    fields = {"parent", "normalized", "segment", "stance", "channel_scores"}
    assert all(fields <= each.keys() for each in post("analyze", messages=said))
    pasted = post("playground", text="[09:01] <ada> hi\nall\nbo: see http://x.example")
    assert [(m["author"], m["text"][:6]) for m in pasted] == [("ada", "hi\nall"), ("bo", "see ht")]
    assert post("playground", text=" ") == post("analyze", messages=[]) == []
    assert len(list(local.messages())) == 150


def test_a_revised_word_applies_until_it_is_withdrawn_or_forgotten(client, local, chat):
    def normalized():
        return client.post("/api/normalize", json={"text": "zq 1"}).json()["normalized"]

    local.add(chat(("ada", "zq roof")))
    path = "/api/messages/1/corrections/normalize"
    for undo in (lambda: client.delete(path), lambda: local.forget(people=["ada"])):
        assert normalized() == "zq 1"
        local.correct("normalize", "1", start=0, end=2, text="zinc")
        assert normalized() == "zinc 1"
        undo()
    assert normalized() == "zq 1"


def test_a_bad_request_is_told_why(client):
    for path, body, cause in [
        ("threads", {"messages": "export.zip"}, "body.messages"),
        ("stance", {"parent": "x"}, "body.reply"),
        ("segments", {"text": "x", "unit": "page"}, "body.unit"),
    ]:
        response = client.post(f"/api/{path}", json=body)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    for path in ("normalize", "routing", "playground", "segments"):
        half_an_emoji = {"content": r'{"text": "u \ud83d \u0000"}'}
        response = client.post(
            f"/api/{path}", **half_an_emoji, headers={"Content-Type": "application/json"}
        )
        assert response.status_code in (200, 422)


def test_the_schema_is_complete(client):
    schema = client.get("/openapi.json").json()
    named = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(schema)))
    assert {"Link", "Normalized", "Segment", "Stance", "Route", "Match"} <= named
    assert named <= schema["components"]["schemas"].keys()
