from hypothesis import given, settings
from hypothesis import strategies as st

from organizer.gui.grid.geometry import CellSpec, GridLayout, GridSection

cells = st.builds(CellSpec, st.integers(80, 340), st.floats(0.5, 1), st.integers(0, 40), st.integers(1, 16))
sections = st.builds(GridSection, st.sampled_from(["", "Title"]), st.integers(1, 12), cells)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(sections, min_size=1, max_size=4), st.integers(-5, 0), st.integers(200, 1500))
def test_grid_layout_hit_test_inverts_item_rect(grid_sections, first_item, width):
    layout = GridLayout(grid_sections, first_item, width)
    assert len(layout.items) == sum(section.item_count for section in grid_sections)
    assert layout.get_items_between(0, layout.height) == layout.items
    for item in layout.items:
        rect = layout.get_item_rect(item)
        assert rect.right() < width
        assert rect.bottom() < layout.height
        assert layout.find_item_at(rect.topLeft()) == layout.find_item_at(rect.bottomRight()) == item
        neighbor_rect = layout.get_item_rect(layout.find_vertical_neighbor(item, 1))
        assert neighbor_rect.top() > rect.bottom() or rect.y() == layout.get_item_rect(layout.items[-1]).y()
