import pytest
from table_files import fit

import penjing


def test_arff_brings_its_declared_levels(write):
    arff = """% A comment
@RELATION weather
@ATTRIBUTE outlook {sunny, overcast, 'light rain'}
@ATTRIBUTE\theat\tREAL
@ATTRIBUTE day DATE "yyyy-MM-dd"
@ATTRIBUTE play {yes, no}
@DATA
sunny,85,2020-01-01,no
'light rain',?,2020-01-01,yes
"""
    tree = penjing.fit(write(arff, "weather.arff"), "play", algorithm="id3")
    assert tree.classes == ["yes", "no"]
    assert [child.condition for child in tree.root.children] == [
        f"outlook = {v}" for v in ("sunny", "overcast", "light rain")
    ]
    assert [column.kind for column in tree._tree.schema.columns] == ["category", "number", "date"]


@pytest.mark.parametrize(
    ("kind", "rows", "condition"),
    [
        ("integer", "1.25,a\n1.75,b", "x 1 <= 1.5"),
        ("real [0, 9] % a range", "1,a % first\n3\tb\n3,b,\n3,b,{1}", "x 1 <= 2"),
        ("numeric", "{}\n{0 4, 1 b}", "x 1 <= 2"),
        ("{ 'v w' , '5%' }", "'v w',a\n'5%',b", "x 1 = v w"),
        ("date MM/dd/yy", "03/04/21,a\n03/06/21,b", "x 1 <= 2021-03-05"),
        ("date yyyyMMdd", "20210304,a\n20210306,b\n?,b", "x 1 <= 2021-03-05"),
        ("date \"yy-MM-dd'T'HH\"", "21-03-04T01,a\n21-03-04T03,b", "x 1 <= 2021-03-04 02:00:00"),
    ],
)
def test_arff_is_read_as_weka_reads_it(kind, rows, condition, write):
    path = write(f"@relation r\n@attribute 'x 1' {kind}\n@attribute y{{a,b}}\n@data\n{rows}\n")
    assert fit(path, "y").root.children[0].condition == condition
