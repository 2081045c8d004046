import unicodedata

import penjing


def test_a_tree_prints_its_columns_levels_answers_rows_and_rates():
    table = {"plan": ["basic", "basic", "pro", "pro", "pro"], "age": [30, 50, 30, 40, 40], "y": list("nnnyn")}
    assert str(penjing.fit(table, "y", algorithm="id3", features=["plan", "age"], max_depth=1)).splitlines() == [
        "y: classification by id3, 2 leaves, depth 1",
        "                 answer  rows  events  rate of y",
        "all rows                    5       1      20.0%  ███",
        "├─ plan = basic  n          2       0       0.0%",
        "└─ plan = pro    n          3       1      33.3%  █████",
        "Every leaf answers n. `segments` lists the cut-offs that would flag some of them.",
    ]


def test_chinese_lines_up():
    def cells(text):
        return sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in text)

    lines = str(penjing.fit(penjing.datasets.load("watermelon-3.0"), algorithm="id3")).splitlines()
    assert len({cells(line) for line in lines if line.endswith("%")}) == 1
    assert any("密度 <= 0.3815 " in line for line in lines)


def test_users_text_cannot_move_the_cursor_or_start_a_line():
    tree = penjing.fit({"a\nb": ["\x1b[2J", "[bold]\u202e"]}, ["x\ry", "z"], algorithm="id3")
    assert all(line.isprintable() for line in str(tree).split("\n"))
    assert r"a\nb = \x1b[2J" in str(tree)
    assert r"[bold]\u202e" in str(tree)


def test_a_level_that_reads_like_part_of_the_sentence_is_quoted():
    tree = penjing.fit({"k": ["a, b", "x or missing"]}, ["p", "q"], algorithm="id3")
    assert [child.condition for child in tree.root.children] == ['k = "a, b"', 'k = "x or missing"']


def test_where_missing_values_go_is_said_when_learned_and_otherwise_on_request():
    learned = penjing.fit({"x": [1, 2, None, 8, 9, 10, 11]}, list("aaabbbb"), algorithm="cart")
    assert [child.condition for child in learned.root.children] == ["x <= 5 or missing", "x > 5"]
    table = {"x": [1, 8, 9, 10], "y": list("abbb")}
    assert "missing" not in str(penjing.fit(table, "y", algorithm="cart"))
    assert "[2] x > 4.5 or missing" in penjing.fit(table, "y", algorithm="cart").to_text(details=True)
    assert "x <= 4.5; if missing, 25.0% of the row" in penjing.fit(table, "y", algorithm="id3").to_text(details=True)
    table = {"x": [1, 2, 8, 9], "z": [7, 6, 2, 1], "y": list("aabb")}
    details = penjing.fit(table, "y", algorithm="cart", missing="surrogate").to_text(details=True)
    assert "x <= 5; if missing, by z > 4, else here" in details


def test_a_depth_limit_says_what_is_hidden():
    text = penjing.fit(penjing.datasets.load("watermelon-2.0"), algorithm="id3").to_text(max_depth=1)
    assert "纹理 = 清晰 ... 6 leaves" in text
    assert text.endswith("10 nodes not shown.")


def test_means_show_the_digits_that_tell_them_apart():
    text = str(penjing.fit({"x": [1, 2]}, [1e9 + 0.25, 1e9 + 1], algorithm="cart"))
    assert "1,000,000,000.25" in text
    assert "1,000,000,001" in text


def test_a_long_list_wraps_and_the_columns_stay_aligned():
    towns = [f"a town called number {n}" for n in range(20)]
    tree = penjing.fit({"town": towns * 2}, [n % 20 < 10 for n in range(40)], algorithm="rpart")
    _, header, *lines = str(tree).splitlines()
    assert max(map(len, lines)) < 110
    assert all(town in " ".join(lines) for town in towns)
    assert {line.index("%") for line in lines if "%" in line} == {len(header) - 1}


def test_more_classes_print_the_rows_that_are_right():
    assert str(penjing.fit({"x": [1, 1, 1, 2]}, list("aabc"), algorithm="cart")).splitlines()[1:] == [
        "             answer  rows  right",
        "all rows                4",
        "├─ x <= 1.5  a          3      2   66.7%",
        "└─ x > 1.5   c          1      1  100.0%",
    ]
