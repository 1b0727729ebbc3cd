"""Studies run in headless Chromium with the real jsPsych, answered by a rule that the tally must give back."""

import json

import bpy
import pytest

from support import viewers
from support.stored import read_csv, read_json
from support.terminal import printed

ops = bpy.ops.motion_style
MOODS = ["neutral", "happy", "sad", "angry", "proud", "tired"]
TRAP = "<img src=x onerror=alert(1)> & </script>"
PAIRS = f"""
title = "{TRAP}"
instructions = "{TRAP} first"
thanks = "{TRAP} last"
clips = "sample:kick"
display = {{ size = [64, 64], fps = 5 }}
conditions = [{{ name = "grown" }}, {{ name = "shrunk", steps = "scale" }}]
pairs = [{{ conditions = ["grown", "shrunk"], answer = "shrunk" }}]
questions = [
  {{ name = "which", kind = "interval", text = "Which {TRAP}?", options = ["{TRAP}", "-b"] }},
  {{ name = "sure", text = "Sure {TRAP}?", scale = [-1, 1], labels = ["{TRAP}", "yes"] }},
  {{ name = "why", kind = "text", text = "Why {TRAP}?" }},
]
"""


def tally(study, *files):
    found = json.loads(printed("tally", *files, "--study", study, "--json"))
    return found | {summary["name"]: summary for summary in found["questions"]}


def test_the_mood_study_runs_on_a_static_host_and_the_tally_gives_the_rule_back(tmp_path):
    ops.build_stimuli(study="MOODS", filepath=str(tmp_path))
    study = tmp_path / "stimuli"
    key = read_json(study / "conditions.json")
    answers = {}
    for row in key:  # right, except that the tired walk is called sad
        mood = "sad" if (row["condition"], row["action"]) == ("Tired", "Walk") else row["correct_answer"]
        answers[row["video"]] = {"Which mood": mood, "How sure": {"Walk": 5, "Wave": 2, "Jump": 2}[row["action"]]}
    with viewers.hosted(study / "experiment") as address:
        seen = viewers.take_part(f"{address}?participant=6", answers, tmp_path / "participant_6.csv")
    assert (seen["errors"], seen["early"]) == ([], 0)
    assert seen["videos"] == [[row["video"], 480] for row in read_csv(study / "lists/list_2.csv")]
    assert all(url.startswith((address, "blob:")) for url in seen["requests"])
    assert not any(row["condition"] in text for row in key for text in seen["texts"])
    found = tally(study, tmp_path / "participant_6.csv")
    wanted = {truth: {answer: 3 * (answer == truth) for answer in MOODS} for truth in MOODS}
    wanted["tired"] |= {"tired": 2, "sad": 1}
    assert (found["mood"]["confusion"], found["viewers"], found["notes"]) == (wanted, 1, [])
    means = {(row["action"], row["mean"]) for row in found["confidence"]["table"]}
    assert means == {("Walk", 5), ("Wave", 2), ("Jump", 2), ("all", 3)}
    ops.tally(filepath=str(tmp_path))
    assert {"tally_mood.svg", "tally_mood_confusion.csv"} < {path.name for path in tmp_path.iterdir()}


@pytest.fixture
def paired(tmp_path):
    (tmp_path / "study.toml").write_text(PAIRS)
    ops.build_stimuli(filepath=str(tmp_path / "study.toml"))
    return tmp_path / "stimuli"


def test_two_intervals_run_from_a_folder_and_text_stays_text(paired, tmp_path):
    answers = {}
    for row in read_json(paired / "pairs.json"):
        which = TRAP if row["first"] == "shrunk" else "-b"
        answers[row["second_video"]] = {"Which": which, "Sure": -1, "Why": '=SUM(A1), "é"'}
    saved = tmp_path / "saved.csv"
    seen = viewers.take_part((paired / "experiment/index.html").as_uri(), answers, saved, participant=12)
    assert seen["errors"] == [] and len(seen["videos"]) == 2
    assert [text.count(TRAP) for text in seen["texts"]] == [1, 2, 2, 2, 1, 1]
    assert read_csv(saved)[-1]["answer"].startswith("'=") and read_csv(saved)[0]["participant"] == "12"
    found = tally(paired, saved)
    assert {row["answer"]: row["percent"] for row in found["which"]["table"]} == {"grown": 0, "shrunk": 100}
    assert (found["sure"]["table"][0]["mean"], found["why"]["table"][0]["answer"]) == (-1, '=sum(a1), "é"')


def test_a_missing_video_stops_the_experiment_with_a_sentence(paired, tmp_path):
    for video in (paired / "experiment/videos").iterdir():
        video.unlink()
    seen = viewers.take_part((paired / "experiment/index.html").as_uri() + "?participant=1", {}, tmp_path / "none.csv")
    assert "could not be loaded" in seen["texts"][-1] and seen["errors"] == []


TWO_RATINGS = """
clips = ["sample:kick", "sample:jump"]
finish_link = "{link}?who={{participant}}"
display = {{ size = [64, 64], fps = 5 }}
conditions = [{{ name = "grown" }}, {{ name = "shrunk", steps = "scale" }}]
questions = [
  {{ name = "old", text = "How old?", scale = [-10, 10], labels = ["young", "old"] }},
  {{ name = "sure", text = "How sure?", scale = [-10, 10] }},
]
"""


def test_no_answer_is_lost_or_invented_whatever_befalls_a_viewer_on_a_phone(tmp_path):
    site = tmp_path / "stimuli" / "experiment"
    with viewers.hosted(site, faults=["stall", None, None, None, 503]) as address:
        (tmp_path / "study.toml").write_text(TWO_RATINGS.format(link=f"{address}study.css"))
        ops.build_stimuli(filepath=str(tmp_path / "study.toml"))
        key = read_json(site.parent / "conditions.json")
        answers = {row["video"]: {"How old": place - 10, "How sure": 10 - place} for place, row in enumerate(key)}
        mishaps = {0: "double click", 1: "pause", 3: "reload", 4: "reload"}
        url, saved = f"{address}?PROLIFIC_PID=5f3a%20b", tmp_path / "saved.csv"
        seen = viewers.take_part(url, answers, saved, mishaps=mishaps, retries=2, width=360, finishes=True)
    assert (seen["errors"], seen["failures"], seen["resumed"]) == ([], 2, 1)
    assert seen["narrowest"] > 36 and seen["url"] == f"{address}study.css?who=5f3a%20b"
    assert [row["participant"] for row in read_csv(saved)] == ["5f3a b"] * 8
    found = tally(site.parent, saved)
    for question, text in (("old", "How old"), ("sure", "How sure")):
        means = {(row["condition"], row["action"]): row["mean"] for row in found[question]["table"]}
        assert [means[row["condition"], row["action"]] for row in key] == [answers[row["video"]][text] for row in key]
    assert found["notes"] == []
