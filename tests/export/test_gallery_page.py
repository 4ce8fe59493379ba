"""The gallery's page in Chromium. The tests share one browser, one export and one synthetic page."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from organizer import Library
from organizer.export.html.public_names import PublicFolder
from organizer.export.html.public_photos import PublicPhoto
from organizer.export.html.template import render_page
from organizer.export.plan import ExportOptions
from tests.export.browser import CHROMIUM, open_browser
from tests.export.test_gallery_privacy import write_tagged_photo

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

PHONE = (375, 700)
MARKUP = "</script><img src=x onerror=document.title=1> $title <!--"
# Title, keywords and day. Each title is unique, and identifies its photo in the tests.
PHOTOS = [
    ("Asleep: at noon?", ["tiger", "siberian"], "2019-07-14"),
    ("Two cubs", ["Tigers", "siberian"], "2019-07-31"),
    ("Stripes", ["siberiantiger"], "2019-08-01"),
    ("A tiger in the snow", ["tiger", "ice"], "2020-07-01"),
    ("Plaza", ["España", "police"], "2018-12-31"),
    ("Desk", ["espana", "office", "fish & chips"], None),
    ("Skyline", ["New York", "puppies"], "2021-02-03"),
    ("Bridge", ["newyork", "puppy", "children"], "2021-03-04"),
    ("Straße in Łódź", ["東京タワー", "child", "Αθήνας"], None),
]
QUERIES = """
tigers | TIGER | tig | siberian tiger | tiger -ice | -tiger | tag:ice | espana | ESPAÑA | ice | offi | July 2019
14 july 2019 | 2019 | 2019-7 | 2019..2020 | ..2018 | date:2021.. | tiger -2019 | new york | "new york" | puppy
"tiger in the snow" | “two cubs” | the snow | children | strasse | lodz | 東京 | αθηνας | fish & chips | label:zoo
ice OR espana | tiger or ice | new york OR tiger 2020 | (ice OR siberian) 2019 | -(tiger OR puppy) | tag:(ice OR child)
(july 2019 OR march 2021) -children | tiger -(2019 -cubs) | new (york) | (ice OR | ice) | OR ice () | ( | -( | -(tig)
"""
FIRST_VISIBLE_TILE = """[...document.querySelectorAll('.tile')]
    .find(tile => tile.getBoundingClientRect().bottom > content.getBoundingClientRect().top + tile.offsetHeight / 2)"""
IS_FOCUS_VISIBLE = """(({top, bottom}) => top >= content.getBoundingClientRect().top - 1 && bottom <= innerHeight + 1)
    (document.activeElement.getBoundingClientRect())"""


class GatedRequestHandler(SimpleHTTPRequestHandler):
    """Delays each full-size image until `server.gate` is set, and fails it while `server.is_failing`."""

    def do_GET(self):
        if self.path.endswith(".jpg") and "-small" not in self.path:
            self.server.gate.wait(30)
            if self.server.is_failing:
                return self.send_error(503)
        return super().do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def shared_browser(tmp_path_factory):
    with open_browser(tmp_path_factory.mktemp("profile")) as browser:
        browser.send_command("Emulation.setTouchEmulationEnabled", enabled=True)
        yield browser


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    assert not shared_browser.list_events("Runtime.exceptionThrown")


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    """An exported library, the page of its previous export, and the titles that the library finds for each query."""
    directory = tmp_path_factory.mktemp("gallery")
    root, options = directory / "photos", ExportOptions("html", directory / "out")
    paths = [f"private/{index}.jpg" for index in range(len(PHOTOS))]
    for path, (title, keywords, day) in zip(paths, PHOTOS, strict=True):
        write_tagged_photo(root / path, keywords, title=title, taken=day and f"{day}T10:00:00")
    write_tagged_photo(root / "deleted.jpg", title="Blurred")
    with Library(root) as library:
        library.label("Zoo", paths[:2])
        library.label(MARKUP, paths[2:4])
        library.labels.nest(MARKUP, "Zoo")
        library.label("Summer 1999", paths[4:])
        library.label("Outtakes", ["deleted.jpg"])
        library.export(options)
    shutil.copy(options.destination / "index.html", directory / "previous.html")
    (root / "deleted.jpg").unlink()
    (root / "private").rename(root / "moved")
    write_tagged_photo(root / "added.jpg", title="Latecomer")
    with Library(root) as library:
        library.scan()
        library.label("Additions, tiger", ["added.jpg"])
        library.export(options)
        titles = {photo.path: photo.title for photo in library.photos()}
        queries = [query for line in QUERIES.strip().splitlines() for query in line.split(" | ")]
        results = {query: sorted(titles[path] for path in library.search(query).paths) for query in queries}
    return SimpleNamespace(
        directory=options.destination,
        url=(options.destination / "index.html").as_uri(),
        previous_url=(directory / "previous.html").as_uri(),
        results=results,
    )


@pytest.fixture
def server(gallery):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(GatedRequestHandler, directory=gallery.directory)) as server:
        server.gate, server.is_failing, server.url = threading.Event(), False, f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.gate.set()
        server.shutdown()


def write_page(path, root, photo_ids):
    """Write a page without image files, and return its URL. The title of each photo is its ID."""
    path.write_bytes(render_page(root, [PublicPhoto("0" * 16, f"{id_}", "", (), False, f"{id_}") for id_ in photo_ids]))
    return path.as_uri()


@pytest.fixture(scope="module")
def long_page_url(tmp_path_factory):
    root = PublicFolder("Photos", 0, [PublicFolder("First", 600), PublicFolder("Second", 400)])
    return write_page(tmp_path_factory.mktemp("long") / "index.html", root, range(1000))


def list_tile_titles(browser):
    return browser.evaluate_script("[...document.querySelectorAll('.tile img')].map(image => image.alt)")


def get_focused_title(browser):
    return browser.evaluate_script("document.activeElement.querySelector('img').alt")


def get_first_visible_index(browser):
    return int(browser.evaluate_script(f"{FIRST_VISIBLE_TILE}.firstChild.alt"))


def type_query(browser, query):
    browser.evaluate_script("search.focus(); search.select()")
    browser.send_command("Input.insertText", text=query)


def follow_link(browser, fragment):
    """Change the URL as the address bar does, without a click on the page."""
    browser.evaluate_script(f"location.hash = {json.dumps(fragment)}")


def close_dialog(browser):
    browser.press_key("Escape")
    browser.wait_until("!document.querySelector('dialog[open]') && !history.state?.isOverlay")
    browser.wait_until("!location.hash.includes('photo')")


def test_page_from_file_url_shows_folder_tiles_breadcrumbs_and_text_as_text(browser, gallery):
    browser.open_page(gallery.url)
    browser.wait_until("[...document.querySelectorAll('.tile img')].filter(image => image.naturalWidth).length == 10")
    browser.click_element("#subfolders [title=Zoo]")
    assert browser.evaluate_script("document.title") == "Zoo – Photos"
    browser.click_element("#subfolders a")
    assert browser.evaluate_script("document.title") == f"{MARKUP} – Photos"
    assert browser.get_text("h1") == MARKUP
    assert browser.get_text("#breadcrumbs").split() == ["Photos", "Zoo"]
    browser.click_element("#breadcrumbs a:last-child")
    assert browser.get_text("#count") == "4 photos"
    assert browser.evaluate_script("document.activeElement.matches('#subfolders a')")
    type_query(browser, MARKUP)
    assert browser.get_text("#count") == f"2 photos for “{MARKUP}” in Zoo"
    urls = {event["request"]["url"] for event in browser.list_events("Network.requestWillBeSent")}
    assert all(url.startswith((gallery.directory.as_uri(), "data:")) for url in urls)
    assert not browser.list_events("Log.entryAdded")


def test_links_after_next_export_open_same_item_or_report_it_missing(browser, gallery):
    browser.open_page(gallery.previous_url)
    photo_links, folder_links = (
        dict(browser.evaluate_script(f"[...document.querySelectorAll('{selector}')].map(a => [{name}, a.hash])"))
        for selector, name in [(".tile", "a.firstChild.alt"), ("#subfolders a", "a.title")]
    )
    assert (len(photo_links), len(folder_links)) == (10, 3)
    browser.open_page(gallery.url)
    for kind, links, selector, deleted_name in [
        ("folder", folder_links, "h1", "Outtakes"),
        ("photo", photo_links, "#title", "Blurred"),
    ]:
        follow_link(browser, links.pop(deleted_name))
        assert browser.get_text("#message") == f"This {kind} is no longer here."
        for name, fragment in links.items():
            follow_link(browser, fragment)
            assert (browser.get_text(selector), browser.get_text("#message")) == (name, "")


def test_links_to_equally_named_folders_follow_their_photos(browser, tmp_path):
    root = PublicFolder("Photos", 0, [PublicFolder("Dogs", 2), PublicFolder("Dogs (2)", 2)])
    browser.open_page(write_page(tmp_path / "before.html", root, "abcc"))
    browser.click_element("#subfolders [title='Dogs (2)']")
    fragment = browser.evaluate_script("location.hash")
    browser.click_element(".tile")
    browser.press_key("ArrowRight")
    assert browser.get_text("#facts") == "2 of 2"  # An identical copy has its own address.
    copy_fragment = browser.evaluate_script("location.hash")
    browser.open_page(write_page(tmp_path / "after.html", root, "cdab") + fragment)
    assert list_tile_titles(browser) == ["c", "d"]
    follow_link(browser, copy_fragment)
    assert browser.get_text("#title") == "c"


def test_link_to_renamed_folder_needs_most_of_its_photos(browser, tmp_path):
    def write_version(name, photo_ids):
        root = PublicFolder("Photos", 0, [PublicFolder(name, 5), PublicFolder("Other", 5)])
        return write_page(tmp_path / f"{name}.html", root, photo_ids)

    browser.open_page(write_version("Whales", "abcdefghij"))
    fragment = browser.evaluate_script("document.querySelector('#subfolders a').hash")
    for name, photo_ids, expected_heading in [
        ("Humpbacks", "abcdzfghij", "Humpbacks"),
        ("Sea", "abxyzfghij", "Not found"),
    ]:
        browser.open_page(write_version(name, photo_ids) + fragment)
        assert browser.get_text("h1") == expected_heading


def test_invalid_address_shows_message_and_link_to_all_photos(browser, gallery):
    browser.open_page(gallery.url + "#3/17")
    for fragment in ("#3/17", "#%E0%A4%A", "#folder=constructor", "#folder="):
        follow_link(browser, fragment)
        assert browser.get_text("#message")
        assert not list_tile_titles(browser)
    browser.click_element("#widen")
    assert (browser.get_text("#count"), browser.get_text("#message")) == ("10 photos", "")


def test_search_finds_what_library_finds(browser, gallery):
    assert all(gallery.results.values())
    browser.open_page(gallery.url)
    results = {}
    for query in gallery.results:
        type_query(browser, query)
        results[query] = sorted(list_tile_titles(browser))
    assert results == gallery.results


def test_search_matches_folder_names_and_no_private_text(browser, gallery):
    browser.open_page(gallery.url)
    for query, expected_count in {
        "zoo": 4,
        "zoo ice": 1,
        "Summer 1999": 5,
        '"snow tiger"': 0,
        "moved": 0,
        "&&": 0,
    }.items():
        type_query(browser, query)
        assert len(list_tile_titles(browser)) == expected_count, query
    type_query(browser, "summer")
    assert browser.get_text("#subfolders .name") == "Summer 1999"
    for query, expected_message in {
        "place:Rome": "no “place:” data",
        "date:2019-02-30": "not a date",
        "(" * 17: "levels",
    }.items():
        type_query(browser, query)
        assert expected_message in browser.get_text("#message")


def test_search_shows_scope_survives_reload_and_takes_one_history_entry(browser, gallery):
    browser.open_page(gallery.url)
    type_query(browser, "tig")
    type_query(browser, "tigers")
    browser.click_element("#folders [title^=Summer]")
    browser.reload_page()
    assert browser.evaluate_script("search.value") == "tigers"
    assert browser.get_text("#count") == "0 photos for “tigers” in Summer 1999"
    assert browser.get_text("#widen") == "Search the whole gallery (4)"
    browser.click_element("#widen")
    assert len(list_tile_titles(browser)) == 4
    for _ in range(3):
        browser.go_back()
    assert (browser.evaluate_script("search.value"), browser.get_text("#count")) == ("", "10 photos")


def test_keyboard_scrolls_grid_and_keeps_focus_visible(browser, long_page_url):
    browser.open_page(long_page_url)
    browser.press_key("Tab")
    assert browser.evaluate_script("document.activeElement.getBoundingClientRect().top") > 0
    for key in ("Enter", "Tab", "Tab", "Tab"):  # The skip link, then two sub-folders.
        browser.press_key(key)
    assert get_focused_title(browser) == "0"
    steps = [("ArrowRight", 1), ("ArrowDown", 6), ("PageDown", 21), ("PageDown", 36), ("PageDown", 51), ("Tab", 52)]
    for key, expected_index in [*steps, ("End", 999), ("PageUp", 984), ("Home", 0)]:
        browser.press_key(key)
        assert get_focused_title(browser) == str(expected_index)
        assert browser.evaluate_script(IS_FOCUS_VISIBLE)
    browser.evaluate_script("content.scrollTop = 9000")
    browser.wait_for_frame()
    assert get_focused_title(browser) == "0"
    browser.press_key("ArrowDown")
    assert int(get_focused_title(browser)) > 200
    assert browser.evaluate_script(IS_FOCUS_VISIBLE)


def test_drawer_holds_focus_and_closes_by_escape_back_or_selection(browser, gallery):
    browser.open_page(gallery.url, PHONE)
    assert browser.evaluate_script("document.documentElement.scrollWidth") == PHONE[0]
    browser.evaluate_script("menu.focus()")
    for close_drawer in (partial(close_dialog, browser), browser.go_back):
        browser.press_key("Enter")
        assert browser.evaluate_script("document.activeElement.matches('#drawer [aria-current]')")
        assert ("heading", "Photos") not in browser.list_accessible_nodes()
        close_drawer()
        assert browser.evaluate_script("!drawer.open && document.activeElement == menu")
    browser.touch_element("#menu")
    browser.wait_until("drawer.open")
    browser.touch_element("#drawer [title=Zoo]")
    browser.wait_until("!drawer.open && heading.textContent == 'Zoo'")
    browser.go_back()
    assert browser.evaluate_script("!drawer.open && heading.textContent == 'Photos'")


def test_scroll_position_survives_back_reload_and_rotation(browser, long_page_url):
    browser.open_page(long_page_url, PHONE)
    browser.evaluate_script("content.scrollTop = 20000")
    browser.wait_for_frame()
    expected_index = get_first_visible_index(browser)
    assert expected_index > 400
    browser.click_element("#menu")
    browser.click_element("#drawer [title=Second]")
    assert get_first_visible_index(browser) == 600
    browser.go_back()
    assert get_first_visible_index(browser) == expected_index
    browser.reload_page()
    assert get_first_visible_index(browser) == expected_index
    browser.set_viewport(1400, 375)
    assert expected_index - 5 < get_first_visible_index(browser) <= expected_index
    browser.set_viewport(*PHONE)
    assert get_first_visible_index(browser) == expected_index


def test_closing_linked_photo_shows_it_in_its_folder(browser, long_page_url):
    browser.open_page(long_page_url)
    browser.click_element("#folders [title=First]")
    first_folder = browser.evaluate_script("location.hash")
    browser.click_element(".tile")
    browser.go_back()
    browser.click_element("#folders [title=Second]")
    follow_link(browser, f"{first_folder}&photo=500")
    browser.press_key("ArrowRight")
    close_dialog(browser)
    assert (browser.get_text("h1"), get_focused_title(browser)) == ("First", "501")
    assert browser.evaluate_script(IS_FOCUS_VISIBLE)
    follow_link(browser, f"{first_folder}&photo=900")  # The photo is in the other folder.
    close_dialog(browser)
    assert (browser.get_text("h1"), get_focused_title(browser)) == ("Second", "900")


def test_viewer_follows_horizontal_swipes_only(browser, gallery):
    browser.open_page(gallery.url, PHONE)
    browser.touch_element(".tile")
    browser.wait_until("viewer.dataset.state == 'loaded'")
    for swipe, expected_position in [((-120, 0), 2), ((-120, 10), 3), ((-60, 200), 3), ((120, 0), 2)]:
        browser.touch_element("#stage", *swipe)
        assert browser.get_text("#facts").endswith(f"{expected_position} of 10")
    browser.go_back()
    assert not browser.evaluate_script("viewer.open")


def test_accessibility_tree_names_every_control(browser, gallery):
    browser.open_page(gallery.url)
    browser.click_element("#subfolders [title=Zoo]")
    nodes = browser.list_accessible_nodes()
    expected_nodes = {("main", "Zoo"), ("navigation", "Breadcrumbs"), ("link", "Zoo, 4 photos"), ("link", "Two cubs")}
    assert expected_nodes <= set(nodes)
    browser.click_element(".tile")
    viewer_nodes = browser.list_accessible_nodes()
    assert {("dialog", "Photo"), ("link", "Save"), ("button", "Next photo")} <= set(viewer_nodes)
    assert all(name for role, name in nodes + viewer_nodes if role in ("link", "button", "searchbox", "image"))


def test_viewer_on_slow_then_failing_connection_shows_progress_error_and_retry(browser, server):
    server.gate.set()
    browser.open_page(server.url)
    browser.click_element(".tile")
    browser.wait_until("viewer.dataset.state == 'loaded'")
    server.gate.clear()
    browser.press_key("ArrowRight")
    browser.press_key("ArrowRight")  # Past the preloaded photo.
    assert browser.get_text("#progress-text") == "Loading…"
    assert not browser.evaluate_script("picture.naturalWidth")
    server.is_failing = True
    server.gate.set()
    browser.wait_until("progress.innerText.includes('could not be loaded')")
    server.is_failing = False
    browser.click_element("#retry")
    browser.wait_until("picture.naturalWidth && picture.checkVisibility({visibilityProperty: true})")
    assert not browser.get_text("#progress").strip()


def test_save_downloads_picture_named_by_day_and_title(browser, gallery, server, tmp_path):
    server.gate.set()
    browser.send_command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    browser.open_page(server.url + "#search=asleep")
    browser.click_element(".tile")
    browser.click_element("#save")
    download_path = tmp_path / "2019-07-14 Asleep at noon.jpg"
    image_path = gallery.directory / browser.evaluate_script("picture.getAttribute('src')")
    browser.wait_until(lambda: download_path.exists() and download_path.read_bytes() == image_path.read_bytes())


def test_page_with_100000_photos_creates_only_visible_tiles(browser, tmp_path):
    browser.open_page(write_page(tmp_path / "index.html", PublicFolder(MARKUP, 100_000), range(100_000)))
    assert browser.evaluate_script("document.title") == MARKUP
    browser.press_key("End")
    assert get_focused_title(browser) == "99999"
    assert len(list_tile_titles(browser)) < 100
