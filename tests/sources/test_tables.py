import pytest

from organizer.errors import OrganizerError
from organizer.sources.tables import read_table
from organizer.sources.text import decode_text
from tests.sources.file_builders import scan_files, scan_single_photo

PHOTOS = {"2019/Été.jpg": ..., "2020/b.jpg": ...}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'path,label\nÉté.jpg,"Köln, 2019"',
        "Path;Label\r\nÉté.jpg;Köln, 2019\r\n;\r\n",
        "PATH\tLABEL\rÉté.jpg\tKöln, 2019\r",
        'My labels, by path\n\n"path", "label"\n\nÉté.jpg , "Köln, 2019",,\n',
        "sep=;\npath;label\nÉté.jpg;Köln, 2019\npath;label\n",
    ],
)
def test_read_table_dialects_and_encodings_are_parsed(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert read_table(tmp_path / "t.csv", ["path", "label"]) == [{"path": "Été.jpg", "label": "Köln, 2019"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot be read"),
        ("", "is empty"),
        ("file,label\na.jpg,x", 'no header row that names "path" and "label"'),
        ("path,label,label\na.jpg,x,y", 'more than one "label"'),
        ("path,label\na.jpg,x\nb,c.jpg,x", "line 3 has more cells"),
        ('path,label\na.jpg,"x\nb.jpg,y', "quotation mark on line 2"),
        ("PK\3\4\0\0data", "not text"),
    ],
)
def test_read_table_invalid_input_raises_with_cause(tmp_path, text, cause):
    if text is not None:
        (tmp_path / "t.csv").write_text(text)
    with pytest.raises(OrganizerError, match=f"t.csv .*{cause}"):
        read_table(tmp_path / "t.csv", ["path", "label"])


@pytest.mark.parametrize("text", ["moldings\nأهرام\nsanxenxo", "blk\u200cbrn", "é"])
def test_decode_text_valid_utf_8_is_not_read_as_cp1252(text):
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metadata.csv", 'file_name,tags\n2019/Été.jpg,"sea, blue sky"\n2020/b.jpg,dog'),
        ("Mine.CSV", "Holiday\n\nFile Name;Keywords\n2019\\E\u0301te\u0301.JPG;sea, blue sky\n\n.\\2020\\b.jpg;dog"),
        ("t.tsv", "id\timage\ttags\n1\tÉté.jpg\tsea|blue sky\n2\tb\tdog"),
        ("t.csv", "path,tags\nC:\\Old\\2019\\Été.jpg,sea,blue sky\n/mnt/old/2020/b.jpg,dog"),
        ("t.csv", "file,tags\nÉté.jpg,\"['sea', 'blue sky']\"\nb.jpg,#dog"),
        ("t.csv", "file,tag\nÉté.jpg,sea\nÉté.jpg,blue sky\nb.jpg,dog"),
        ("notes/t.csv", 'SourceFile,Subject,Label\n./2019/Été.jpg,"sea, blue sky",Red\n./2020/b.jpg,dog,'),
        ("t.jsonl", '{"file": "2019/Été.jpg", "tags": ["sea", "blue sky"]}\n\n{"file": "2020/b.jpg", "tags": "dog"}'),
        (
            "t.json",
            [
                {"SourceFile": "2019/Été.jpg", "Subject": ["sea", "blue sky"]},
                {"SourceFile": "2020/b.jpg", "Keywords": "dog"},
            ],
        ),
        ("t.json", {"2019/Été.jpg": ["sea", "blue sky"], "2020/b.jpg": {"tags": ["dog"]}}),
    ],
)
def test_table_in_each_format_tags_photos(tmp_path, name, content):
    result = scan_files(tmp_path, PHOTOS | {name: content})
    assert result.keywords == {"2019/Été.jpg": ("sea", "blue sky"), "2020/b.jpg": ("dog",)}
    assert not result.problems


def test_table_optional_columns_are_read(tmp_path):
    table = "file;title;caption;date taken;rating;lat;lon;label\na.jpg;Up;A kite;14.07.2019 18:02;4;41,5;-2,25;toys"
    photo = scan_single_photo(tmp_path, {"a.jpg": ..., "metadata.csv": table})
    assert (photo.title, photo.description, photo.taken) == ("Up", "A kite", "2019-07-14T18:02:00")
    assert (photo.stars, photo.position, photo.keywords) == (4, (41.5, -2.25), ("toys",))


@pytest.mark.parametrize(
    ("cells", "keywords"),
    [(("New York", "dog"), ("New York",)), (("sea sky sand", "dog cat pet"), ("sea", "sky", "sand"))],
)
def test_table_space_separator_is_inferred_per_column(tmp_path, cells, keywords):
    table = "file,tags\nÉté.jpg,{}\nb.jpg,{}".format(*cells)
    assert scan_files(tmp_path, PHOTOS | {"t.csv": table}).keywords["2019/Été.jpg"] == keywords


@pytest.mark.parametrize(
    ("other", "taken"), [("13/01/2019", "2019-02-01T00:00:00"), ("01/13/2019", "2019-01-02T00:00:00"), ("", None)]
)
def test_table_date_order_is_inferred_per_column(tmp_path, other, taken):
    result = scan_files(tmp_path, PHOTOS | {"t.csv": f"file,tags,date\nÉté.jpg,sea,01/02/2019\nb.jpg,dog,{other}"})
    assert (result.photos["2019/Été.jpg"].taken, result.keywords["2019/Été.jpg"]) == (taken, ("sea",))
    assert ("day or the month first" in result.problems.get("t.csv", "")) == (taken is None)


def test_table_ambiguous_or_missing_path_tags_no_photo(tmp_path):
    photos = dict.fromkeys(["x/a.jpg", "y/a.jpg", "b.jpg", "x/c.jpg"], ...)
    result = scan_files(
        tmp_path, photos | {"t.csv": "file,tags\na.jpg,which\nb.jpg,dog\ngone/b.jpg,cat\ngone/c.jpg,cow"}
    )
    assert result.keywords == {"b.jpg": ("dog",), "x/a.jpg": (), "x/c.jpg": (), "y/a.jpg": ()}
    assert "ambiguous" in result.problems["t.csv"]
    assert 'match no photo in the library: 2, such as "gone/b.jpg"' in result.problems["t.csv"]


def test_table_invalid_row_keeps_other_rows(tmp_path):
    lines = '{"file": "b.jpg", "tags": ["dog"]}\n{"file": "Été.jpg", "ta'
    result = scan_files(tmp_path, PHOTOS | {"t.jsonl": lines, "t.csv": "tags,file\nsea,sky,b.jpg\nsea,Été.jpg"})
    assert result.keywords == {"2019/Été.jpg": ("sea",), "2020/b.jpg": ("dog",)}
    assert "line 2" in result.problems["t.jsonl"]
    assert "Line 2" in result.problems["t.csv"]


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffpath,folder,label,placed,tags\r\na.jpg,sea,Holiday,yes,sea",
        "path,label\na.jpg,Holiday",
        "name,description\nTripod,Carbon",
        "month,cost\nMay,12",
    ],
)
def test_table_exported_or_unrelated_is_ignored(tmp_path, table):
    assert scan_single_photo(tmp_path, {"a.jpg": ..., "table.csv": table}).origins == ()


def test_table_without_header_is_reported(tmp_path):
    assert "no header row" in scan_files(tmp_path, {"a.jpg": ..., "metadata.csv": "a.jpg,sea"}).problems["metadata.csv"]


@pytest.mark.parametrize(
    "date", ["2019:07:14 18:00:00", "14 July 2019 18:00", "Jul 14, 2019 6:00 PM", "43660.75", "1563127200"]
)
@pytest.mark.parametrize("latitude", ["-2.25", "−2,25", "(2.25)", "2° 15' S", "2,15.0S"])
def test_table_spreadsheet_dates_and_degrees_are_parsed(tmp_path, date, latitude):
    photo = scan_single_photo(
        tmp_path, {"a.jpg": ..., "t.tsv": f"file\ttags\tdate\tlat\tlon\na.jpg\tsea\t{date}\t{latitude}\t1"}
    )
    assert (photo.taken, photo.position) == ("2019-07-14T18:00:00", (-2.25, 1))


def test_table_invalid_cells_are_skipped(tmp_path):
    result = scan_files(tmp_path, {"a.jpg": ..., "t.csv": "file,tags,date,lat,lon\na.jpg,sea,summer,#DIV/0!,1"})
    assert (result.photos["a.jpg"].taken, result.photos["a.jpg"].position) == (None, None)
    assert '"summer" has an unknown format' in result.problems["t.csv"]


def test_icloud_details_and_albums_are_read(tmp_path):
    details = (
        "imgName,favorite,hidden,deleted,originalCreationDate\n"
        'a.jpg,yes,no,no,"Saturday June 4,2022 12:11 PM GMT"\nb.jpg,yes,no,yes,\n'
    )
    files = dict.fromkeys(["1/Photos/a.jpg", "1/Photos/b.jpg", "2/Photos/a.jpg", "2/Photos/c, d.jpg"], ...)
    files |= {"1/Albums/Pier.csv": "Images,\na.jpg,\n", "1/Albums/Pier-1.csv": "Images\nc, d.jpg\nmissing.jpg\n"}
    result = scan_files(tmp_path, files | {"1/Photos/Photo Details.csv": details})
    assert [(photo.taken, photo.flag, photo.keywords) for photo in result.photos.values()] == [
        ("2022-06-04T12:11:00", "pick", ("Pier",)),
        (None, "reject", ()),
        (None, None, ()),
        (None, None, ("Pier",)),
    ]
    assert not result.problems


def test_json_table_with_leading_comment_is_reported(tmp_path):
    result = scan_files(tmp_path, {"a.jpg": ..., "out.json": '// Tags\n[{"file": "a.jpg", "tags": ["sea"]}]'})
    assert "malformed on line 1" in result.problems["out.json"]
