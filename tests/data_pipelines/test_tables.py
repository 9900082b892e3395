import pytest

from data_pipelines.errors import InputError
from data_pipelines.tables import read_table, write_table


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "cases.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, "file", "angle")

    return read


@pytest.mark.parametrize(
    "content",
    [
        "file,angle\na.npy,-1.5\nb.npy,20\n",
        "\ufeffFile;ANGLE\r\na.npy;-1,5\r\nb.npy;20\r\n",
        "file\tangle\ra.npy\t−1.5\rb.npy\t2E+01",
        'file, angle,\n a.npy , "-1,5",\n,,\n\nb.npy, 20,\n',
        "Runs, by angle of attack\n\n;file;angle\n;a.npy;-1.5\n;b.npy;+20\n",
        "sep=|\nangle|file\n-1.5|a.npy\n20.|b.npy\n",
    ],
)
def test_spellings_of_one_table_read_alike(read, content):
    table = read(content)
    assert table.texts("file") == ["a.npy", "b.npy"]
    assert table.numbers("angle") == [-1.5, 20]


def test_other_numbers_settle_what_a_mark_means(read):
    assert read("angle\n1,234\n0,5\n").numbers("angle") == [1.234, 0.5]
    assert read("angle\n1.234\n5\n").numbers("angle") == [1.234, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file;angle\na;1,234\n", r"line 2: angle is '1,234', which is ambiguous. Write 1234 or 1\.2340"),
        ("file;angle\na;0,5\nb;1.234\n", "line 3.*ambiguous"),
        ("file,angle\na,1,5\n", "line 2: '5' is in a column without a name"),
        ("file,angle\n\na,5°\n", "line 3: angle is '5°', not a number"),
        ("file,angle\na,nan\n", "not a number"),
        ("file,angle\na,1e999\n", "too large"),
        ("file,angle\na\n", "line 2: angle is empty"),
        ("file,yaw\na,1\n", "needs a column 'angle'. Its columns are: file, yaw"),
        ("file,angle,Angle\na,1,2\n", "repeats a column"),
        ("file,angle\n", "no rows"),
        ("a,1\n", "no header with a column file or angle"),
        ("file,angle\na,1\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content).numbers("angle")


def test_written_text_cannot_become_a_formula(tmp_path):
    write_table(tmp_path / "out.csv", [{"name": "=1+1", "drag": -2.5}, {"name": "a,b", "@lift": 1}])
    assert (tmp_path / "out.csv").read_text() == "name,drag,'@lift\n'=1+1,-2.5,\n\"a,b\",,1\n"
