"""What is typed at the desk is saved or stays, whatever the mouse and the connection do."""

from playwright.sync_api import expect

from samples.work import save


class Line:
    """The connection between a tab and the desk. It can lose a request, or only its reply."""

    def __init__(self, marker):
        self.page, self.loses = marker.page, ""
        self.page.route("**/request", self._carry)

    def _carry(self, route):
        if not self.loses:
            return route.continue_()
        if self.loses == "replies":
            route.fetch(headers=route.request.all_headers())
        return route.abort()

    def drop(self, loses, *keys):
        self.loses = loses
        for key in keys:
            self.page.keyboard.press(key)
        expect(self.page.locator("#notice")).to_contain_text("keeps trying", timeout=60_000)

    def restore(self):
        self.loses = ""


def comment(sample, student="007"):
    return sample.results[student].written["why"].comment


def test_a_connection_that_drops_in_mid_save_loses_nothing_and_repeats_nothing(sample, tab):
    with sample.desk("ta1") as (_, link):
        marker = tab(link)
        marker.open("very long")
        line = Line(marker)

        line.drop("requests", "p", *"1.5", "Tab")
        marker.page.fill("#comment", "Typed meanwhile.")
        marker.page.keyboard.press("Enter")
        assert sample.marks() == {} and marker.page.input_value("#score") == "1.5"
        line.restore()
        assert marker.press() == "Saved."
        assert sample.marks() == {"007": 1.5} and comment(sample) == "Typed meanwhile."

        line.drop("replies", "f")
        assert sample.marks() == {"007": 2}
        line.restore()
        assert marker.press() == "Saved."

        line.drop("replies", "u")  # it arrives more than once
        marker.page.wait_for_timeout(1500)
        line.restore()
        assert marker.press() == "Undone."
        assert sample.marks() == {"007": 1.5} and comment(sample) == "Typed meanwhile."

        line.drop("requests", "Enter")  # the marker goes on writing about the answer that is shown
        marker.page.keyboard.type("c More.")
        line.restore()
        assert "stayed here" in marker.press()
        marker.press("Enter")
        assert comment(sample) == "Typed meanwhile. More."
        assert not marker.text("#unsaved")


def test_what_is_refused_stays_with_its_reason_through_a_move_and_a_reload(sample, tab):
    with sample.desk("ta1") as (_, link):
        marker = tab(link)
        marker.page.on("dialog", lambda dialog: dialog.accept())
        marker.open("very long")
        marker.page.fill("#score", "7")
        marker.click("#forward")
        assert "very long" in marker.text("#answer") and marker.page.input_value("#score") == "7"
        assert "between 0 and 2" in marker.text("#unsaved")
        marker.click("#forward")
        marker.page.reload()
        marker.press()
        assert "for another answer, “7”" in marker.text("#unsaved")
        marker.click("#unsaved [data-do]")
        assert marker.page.input_value("#score") == "7"
        marker.page.fill("#score", "1")
        marker.click("#unsaved [data-saves]")
        assert sample.marks() == {"007": 1} and not marker.text("#unsaved")


def test_buttons_keep_their_places_and_the_mouse_is_enough(sample, tab):
    with sample.desk("ta1") as (_, link):
        marker = tab(link)
        page = marker.page
        marker.open("very long")
        page.fill("#comment", "A first comment. " * 20)
        marker.click("#item-1")
        marker.open("SUM")
        page.fill("#comment", "Its own.")
        marker.click("#zero")
        marker.click("#used button")
        assert comment(sample, "sample-d").startswith("Its own.\n\nA first comment.")

        marker.click("#list")
        on, places = page.locator("#forward").bounding_box(), set()
        before = sample.results
        for _ in range(9):  # past the end of the queue, and round again
            page.mouse.click(on["x"] + 5, on["y"] + 5)
            marker.press()
            assert page.locator("#forward").bounding_box() == on
            if page.locator("#answer").count():
                controls = "#full", "#same", "#item-1", "#item-2", "#comment", "#whole"
                places.add(str([page.locator(one).bounding_box() for one in controls]))
        assert len(places) == 1 and sample.results == before

        page.set_viewport_size({"width": 1280, "height": 800})
        marker.open("I drew it", "Drawing")
        expect(page.locator("#next")).to_be_in_viewport(ratio=1)

        page.set_viewport_size({"width": 1280, "height": 300})
        marker.open("very long", "Order")
        page.evaluate("panel.scrollTop = 60")
        marker.press("2")
        assert page.evaluate("panel.scrollTop") == 60
        expect(page.locator("#next")).to_be_in_viewport(ratio=1)


def test_work_that_needs_review_is_read_and_then_decided(sample, tab, browser):
    printer = browser.new_page()
    printer.set_content("<h1>My answers</h1>")
    save(sample.download, {"sample-pdf/sums.pdf": printer.pdf()})
    sample.regrade()
    with sample.desk("ta1") as (_, link):
        marker = tab(link)
        page = marker.page
        marker.open("is a PDF", "Needs review")
        assert page.wait_for_selector("iframe[src^='blob:']")
        with page.expect_download() as download:
            page.click("#opened a")
        assert download.value.path().read_bytes().startswith(b"%PDF")
        page.fill("#score", "8")
        page.fill("#comment", "Hand in the notebook.")
        marker.press("Enter")
        assert sample.scores["sample-pdf"] == 8
        assert sample.results["sample-pdf"].comment == "Hand in the notebook."
        page.fill("#score", "9")
        marker.click("#next")
        assert sample.scores["sample-pdf"] == 9

        one, two = page.locator("#compared .card").all_inner_texts()
        assert "abs" in two and "abs" not in one and "def mean" not in one + two
        marker.press("2")
        assert "abs" in marker.text("#opened") and "def mean" in marker.text("#opened")
        marker.press("g")
        assert sample.scores["sample-two"] == 6


def test_a_student_is_found_by_typing_at_once(sample, tab):
    with sample.desk("ta1") as (_, link):
        marker = tab(link)
        marker.press("f", "/", *"SAMPLE two")
        marker.press()
        assert marker.page.locator(".found button").count() == 1
        marker.press("Enter")
        assert marker.text("#answer h2") == "sample-two"
        marker.press("/", *"uu")
        assert "Nobody" in marker.text("#work") and sample.marks()
