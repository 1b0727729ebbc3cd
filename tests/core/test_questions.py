"""A study's own questions and pairs, and the tally of files as jsPsych and PsychoPy write them."""

import csv
import json
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from motion_style import cli
from motion_style.core.study.counting import intervals, plots

from support import viewers
from support.stored import read_csv, read_json
from support.terminal import printed

CONDITIONS = """
lists = 2
clips = "sample:{action}"
[display]
fps = 2
[actions]
Kick = "kick"
Jump = "jump"
[[conditions]]
name = "<i>calm</i>"
answer = "CALM"
[[conditions]]
name = "upside down"
answer = "=odd"
inverted = true
"""
QUESTIONS = """
[[questions]]
name = "mood"
text = "[__import__('os').abort()]"
options = ["calm", "=odd", 'a "b", \\n|']
[[questions]]
name = "sure"
text = "How sure <b>are</b> you?"
scale = [-1, 2]
[[questions]]
name = "what"
text = "What is it?"
kind = "text"
"""
INTERVAL = """
lists = 2
clips = "sample:{action}"
display.fps = 2
actions = { Kick = "kick", Jump = "jump" }
questions = [{ name = "which", text = "Which is upright?", kind = "interval" }]
conditions = [{ name = "up" }, { name = "down", inverted = true }, { name = "back", reversed = true }]
pairs = [{ conditions = ["up", "down"], answer = "up" }, { conditions = ["up", "back"] }]
"""
TRUTH = {"<i>calm</i>": 0, "upside down": 1}


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text=CONDITIONS + QUESTIONS):
        (tmp_path / "study.toml").write_text(text)
        printed("stimuli", "study.toml", "-o", "out", "--no-videos")
        return read_json(tmp_path / "out/conditions.json")

    return run


def tally(*arguments):
    found = json.loads(printed("tally", *arguments, "--study", "out", "--json"))
    return found | {summary["name"]: summary for summary in found["questions"]}


def save(name, rows):
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)), quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(rows)


def overall(summary, column):
    return {
        (row["condition"], row.get("answer")): row[column]
        for row in summary["table"]
        if row["action"] == "all" and row[column]
    }


def assert_all_right(found, answers=2):
    assert overall(found["mood"], "count") == {("<i>calm</i>", "calm"): answers, ("upside down", "=odd"): answers}
    assert overall(found["sure"], "mean") == {("<i>calm</i>", None): -1, ("upside down", None): 2}
    assert overall(found["what"], "percent") == {(name, word): 50 for name in TRUTH for word in ("kick", "jump")}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"CALM"', '"clam"', "Did you mean 'calm'"),
        ('name = "sure"', 'name = "Mood"', "Two questions"),
        ('name = "sure"', 'name = "../sure"', "cannot be named"),
        ("[-1, 2]", "[2, 2]", "2 to 21 points"),
        ('"=odd", ', '"=odd", "Calm", ', "repeated"),
        ('kind = "text"', "", "needs 2 to 50 'options'"),
        ('kind = "text"', 'kind = "text"\nlabels = ["a", "b"]', "has no 'labels'"),
        ('kind = "text"', 'kind = "text"\n[[pairs]]', "need a question"),
        ('"kick"', '"swim"', "The sample has no clip"),
    ],
)
def test_a_wrong_question_is_refused_before_anything_is_written(tmp_path, capsys, old, new, words):
    (tmp_path / "study.toml").write_text((CONDITIONS + QUESTIONS).replace(old, new))
    assert cli.main(["stimuli", str(tmp_path / "study.toml"), "-o", str(tmp_path / "out"), "--no-videos"]) == 2
    assert words in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_the_experiment_holds_no_condition_and_its_lists_hold_arrays(build, tmp_path):
    build()
    for path in (tmp_path / "out/experiment").rglob("*.*"):
        assert "upside" not in path.read_text(encoding="utf-8"), path
    trial = read_json(tmp_path / "out/experiment/list_1.json")[0]
    assert trial["stimulus"] == [f"videos/{trial['name']}.mp4"] and trial["choices"][:2] == ["calm", "=odd"]
    assert "&lt;b&gt;" in trial["question_sure"]


@pytest.mark.parametrize(
    ("columns", "moods", "notes"),
    [
        (("key_resp.keys", "slider.response", "textbox.text"), ("c", "2"), 5),
        (("keyMood.keys", "sure.response", "what_box.text"), (["c"], "num_2"), 2),
        (("slider.response", "slider_2.response", "what.text"), ("calm", "=odd"), 2),
    ],
)
def test_psychopy_loads_a_list_and_its_own_file_is_tallied(build, tmp_path, columns, moods, notes):
    answers = {
        row["stimulus"]: dict(zip(columns, (moods[truth], 3.0 * truth - 1, row["action"] + "\n"), strict=True))
        for row in build()
        for truth in [TRUTH[row["condition"]]]
    }
    info = {"participant": "007", "age": 24}
    loaded = viewers.run_in_psychopy(tmp_path / "out/psychopy/list_1.csv", tmp_path / "run.csv", info, answers)
    assert loaded["clashes"] == []
    assert loaded["conditions"][0]["choices_mood"] == ["calm", "=odd", 'a "b", \\n|']
    assert loaded["conditions"][0]["question_mood"].strip() == "[__import__('os').abort()]"
    found = tally("run.csv")
    assert_all_right(found)
    assert len(found["notes"]) == notes


def test_psychopys_keys_are_the_studys_to_name(build, tmp_path, capsys):
    rows = [{"stimulus": row["stimulus"], "key_resp.keys": "jf"[TRUTH[row["condition"]]]} for row in build()]
    save("run.csv", [row | {"trials.thisRepN": 0, "participant": ""} for row in rows])
    assert cli.main(["tally", "run.csv", "--study", "out"]) == 1 and "'keys'" in capsys.readouterr().err
    build(CONDITIONS + QUESTIONS.replace('name = "mood"', 'name = "mood"\nkeys = ["j", "f", "k"]'))
    assert overall(tally("run.csv")["mood"], "percent") == {("<i>calm</i>", "calm"): 100, ("upside down", "=odd"): 100}


def test_a_timeline_of_ones_own_is_tallied_by_its_buttons_indices(build, tmp_path):
    screens = [("html-button-response", "<p>Welcome</p>", 0)]
    for row in build():
        truth = TRUTH[row["condition"]]
        screens += [
            ("video-button-response", json.dumps([row["video"]]), truth),
            ("html-button-response", "<p>Have a rest.\nThen go on.</p>", 0),
            ("html-button-response", "<p>How sure &lt;b&gt;are&lt;/b&gt; you?</p>", 3 * truth),
            ("survey-text", "", json.dumps({"Q0": row["action"] + "."})),
        ]
    (tmp_path / "data").mkdir()
    for viewer in ("ann", "bob"):
        rows = [dict(zip(("trial_type", "stimulus", "response"), screen, strict=True)) for screen in screens]
        save(f"data/{viewer}.csv", [row | {"trial_index": index} for index, row in enumerate(rows)])
    (tmp_path / "data/consent.csv").write_text("name,agrees\nann,yes")
    for _ in range(2):  # the second time, its own results lie in the folder
        found = tally("data", "-o", "data/tally.csv")
        assert_all_right(found, 4)
        assert found["viewers"] == 2 and found["notes"] == [
            "Read the video's screen as the answers to 'mood'.",
            "Read survey-text Q0 as the answers to 'what'.",
            "Passed over, since they hold no answers: consent.csv.",
        ]


def save_screens(screens):
    rows = [dict(zip(("trial_type", "stimulus", "response"), screen, strict=True)) for screen in screens]
    save("run.csv", [row | {"trial_index": index} for index, row in enumerate(rows)])


@pytest.mark.parametrize("wording", ["[__import__('os').abort()]", "In my own words?"])
def test_a_lone_button_under_the_video_is_never_counted(build, capsys, wording):
    videos = [("video-button-response", row["video"], 0) for row in build()]
    save_screens([screen for video in videos for screen in (video, ("html-button-response", wording, 1))])
    if "own words" in wording:
        assert cli.main(["tally", "run.csv", "--study", "out"]) == 1 and "not plain" in capsys.readouterr().err
    else:
        assert overall(tally("run.csv")["mood"], "count") == {(name, "=odd"): 2 for name in TRUTH}


def test_a_pair_in_a_timeline_of_ones_own_is_told_from_its_two_videos(build, tmp_path):
    build(INTERVAL)
    screens = []
    for row in read_json(tmp_path / "out/pairs.json"):
        screens.append(("video-button-response", row["video"], "null"))
        screens.append(("video-button-response", row["second_video"], int(row["second"] == "up")))
    save_screens(screens)
    assert overall(tally("run.csv")["which"], "count") == {("up vs down", "up"): 4, ("up vs back", "up"): 4}


def test_psychopys_blocks_are_joined_and_its_practice_is_left_out(build, capsys):
    names = [{"stimulus": row["stimulus"], "trials.thisRepN": 0} for row in build()]
    blocks = {"sure_prac.response": names[:1], "sure.response": names[:2], "sure_2.response": names[2:]}
    save("run.csv", [row | {column: 2 - ("prac" in column)} for column, rows in blocks.items() for row in rows])
    found = tally("run.csv")
    assert overall(found["sure"], "mean") == overall(found["sure"], "answers") == {(name, None): 2 for name in TRUTH}
    assert "practice" in found["notes"][0] and "No answers to 'mood'" in found["notes"][1]
    save("run.csv", [row | {"sure_a.response": 1, "sure_b.response": 2} for row in names])
    assert cli.main(["tally", "run.csv", "--study", "out"]) == 1 and "could answer 'sure'" in capsys.readouterr().err


def test_a_rebuild_tells_what_is_no_longer_as_it_was(build, tmp_path, capsys):
    build()
    changed = CONDITIONS.replace('"jump"', '"wave"') + QUESTIONS.replace('"calm", "=odd"', '"=odd", "calm"')
    (tmp_path / "study.toml").write_text(changed)
    assert cli.main(["stimuli", "study.toml", "-o", "out", "--no-videos"]) == 0
    said = "".join(capsys.readouterr())
    assert "another order" in said and "2 video(s) are no longer what" in said


def test_answers_to_a_replaced_video_do_not_count_for_the_new_one(tmp_path, monkeypatch):
    def built(step):
        study = f'clips = "sample:wave"\nconditions = [{{name = "a", steps = "{step}"}}, {{name = "b"}}]'
        (tmp_path / "study.toml").write_text(study)
        printed("stimuli", "study.toml", "-o", "out", "--no-videos")
        return [row["stimulus"] for row in read_csv(tmp_path / "out/conditions.csv")]

    monkeypatch.chdir(tmp_path)
    first, second = built("posture lean=20"), built("posture slouch=20")
    assert first[0] != second[0] and first[1] == second[1] and built("posture slouch=20") == second
    rows = [f"early,{first[0]},child", f"late,{second[0]},adult", f"late,{second[1]},adult"]
    (tmp_path / "answers.csv").write_text("\n".join(["participant,stimulus,answer", *rows]))
    found = json.loads(printed("tally", "answers.csv", "--study", "out", "--json"))
    assert {row["condition"]: row["percent_child"] for row in found["table"]} == {"a": 0, "b": 0, "a (replaced)": 100}
    assert found["notes"] == ["Some answered fewer than the 2 trials of a list, and were counted: early (1)."]
    assert built("posture lean=20") == first


def test_long_options_keep_their_own_headings_in_a_plot():
    options = [f"The person in the video seems to be very {mood}" for mood in ("happy", "sad")]
    rows = [
        {"answer": own, "percent": 50, "low": 0, "high": 99, "right": False, "answers": 2, "count": 1}
        for own in options
    ]
    table = [row | {"condition": "a", "action": "walk"} for row in rows]
    picture = plots.as_svg({"kind": "choice", "scale": None, "text": "Which?", "table": table})
    assert "happy<" in picture and "sad<" in picture


def test_tables_and_plots_are_written_and_keep_text_as_text(build, tmp_path):
    rows = [
        {"participant": viewer, "stimulus": row["stimulus"], "mood": mood, "sure": 1, "what": "=1+1 <svg> \x07"}
        for row in build()
        for viewer, mood in (("a", "calm"), ("b", "'=odd"), ("c", row["correct_answer"]))
    ]
    save("r.csv", rows)
    found = tally("r.csv", "-o", "t.csv")
    assert found["mood"]["confusion"]["calm"] == {"calm": 4, "=odd": 2, 'a "b", \\n|': 0} and found["left_out"] == {}
    assert list(read_csv(tmp_path / "t_mood_confusion.csv")[1].items())[:3] == [
        ("right answer", "'=odd"),
        ("calm", "2"),
        ("'=odd", "4"),
    ]
    assert read_csv(tmp_path / "t_what.csv")[0]["answer"].startswith("'=1+1")
    for name, words in (("mood", "67%"), ("sure", "1.00"), ("what", "100%")):
        texts = [each.text for each in ElementTree.parse(f"t_{name}.svg").iter("{http://www.w3.org/2000/svg}text")]
        assert {"<i>calm</i>", "Kick", words} <= set(texts)


def test_pairs_come_in_both_orders_and_are_tallied_by_the_condition_chosen(build, tmp_path):
    build(INTERVAL)
    pairs = {row["stimulus"]: row for row in read_json(tmp_path / "out/pairs.json")}
    lists = [[pairs[row["stimulus"]] for row in read_csv(tmp_path / f"out/lists/list_{n}.csv")] for n in (1, 2)]
    assert {row["first"] == "up" for row in lists[0] if row["action"] == "Kick"} == {True, False}
    assert len(pairs) == 8 == len({row["stimulus"] for trials in lists for row in trials})
    assert [Counter(row["first"] for row in trials) for trials in lists] == [{"up": 2, "down": 1, "back": 1}] * 2
    rows = [{"participant": "a", "stimulus": name, "answer": "first"} for name in pairs]
    for name, row in pairs.items():
        rows.append({"participant": "b", "stimulus": name, "answer": "First" if row["first"] == "up" else "Second"})
    save("r.csv", rows)
    which = tally("r.csv")["which"]
    assert overall(which, "percent")["up vs down", "up"] == 75 == overall(which, "percent")["up vs back", "up"]
    assert overall(which, "right") == {("up vs down", "up"): True}
    assert which["confusion"] == {"First": {"First": 4, "Second": 0}, "Second": {"First": 2, "Second": 2}}


def test_intervals_are_scipys_where_answers_are_independent():
    for freedom in (1, 2, 7, 400):
        assert intervals.t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-4)
    wilson = stats.binomtest(7, 20).proportion_ci(method="wilson")
    assert intervals.of_a_share([1] * 7 + [0] * 13, [1] * 20) == pytest.approx(wilson)
    mean, half = intervals.of_a_mean([[1, 3], [4], [5, 6, 7]])
    assert (mean - half, mean + half) == pytest.approx(stats.ttest_1samp([2, 4, 6], 0).confidence_interval(), abs=1e-3)


@pytest.mark.parametrize("count", [5, 20])
def test_a_shares_interval_holds_the_truth_though_viewers_differ(count):
    random = np.random.default_rng(0)
    hits = random.binomial(18, random.beta(2.8, 1.2, (1000, count)))  # viewers' own shares average 0.7
    found = [intervals.of_a_share(list(own), [18] * count) for own in hits]
    assert 0.92 < np.mean([low < 0.7 < high for low, high in found]) < 0.985
