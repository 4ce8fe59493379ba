"""The demo's scene types and their tags."""

from collections.abc import Callable
from typing import NamedTuple

from organizer.demo import home_scenes as home
from organizer.demo import land_scenes as land
from organizer.demo import water_scenes as water
from organizer.demo.canvas import Canvas


class DemoTheme(NamedTuple):
    """One scene type. Each tag list is comma-separated, in descending order of probability."""

    draw_scene: Callable[[Canvas], None]
    photo_count: int
    shared_tags: str  # Common to related themes.
    specific_tags: str
    month: int
    location: str = ""  # A key of LOCATIONS; empty for no location.


LOCATIONS = {
    "Algarve": ("Portugal", 37.09, -8.25),
    "Amsterdam": ("Netherlands", 52.37, 4.89),
    "Arizona": ("USA", 36.98, -110.10),
    "Bali": ("Indonesia", -8.72, 115.17),
    "Cappadocia": ("Turkey", 38.64, 34.83),
    "Cornwall": ("England", 50.15, -5.07),
    "Lisbon": ("Portugal", 38.70, -9.17),
    "Merzouga": ("Morocco", 31.10, -4.01),
    "Serengeti": ("Tanzania", -2.33, 34.83),
    "Singapore": ("Singapore", 1.29, 103.85),
    "Tromsø": ("Norway", 69.65, 18.96),
    "Zermatt": ("Switzerland", 46.02, 7.75),
}

_BALLOONS = "hot air balloons, flight, sky"
_BEACH = "beach, sea, holiday, sand"
_BIRDS = "birds, wildlife, feathers"
_CATS = "cat, home, pet"
_CITY = "city, architecture, buildings, travel"
_DESERT = "desert, landscape, heat"
_FLOWERS = "flowers, field, bloom, nature"
_FOREST = "forest, trees, woods, nature"
_MOUNTAINS = "mountains, alps, landscape"
_NIGHT = "night, night sky, sky, long exposure"
_SAFARI = "safari, africa, wildlife, silhouette"
_SAILING = "coast, boats, sea, wind"
_UNDERWATER = "underwater, diving, ocean"

THEMES = (
    DemoTheme(water.draw_palms, 11, _BEACH, "palm trees, tropical, island", 8, "Bali"),
    DemoTheme(water.draw_parasols, 10, _BEACH, "parasols, summer, swimming", 7, "Algarve"),
    DemoTheme(water.draw_sunset, 16, _BEACH, "sunset, evening, golden hour", 8, "Bali"),
    DemoTheme(land.draw_summit, 14, _MOUNTAINS, "peaks, hiking, summit", 9, "Zermatt"),
    DemoTheme(land.draw_lake, 14, _MOUNTAINS, "lake, reflections, calm", 6, "Zermatt"),
    DemoTheme(land.draw_chalet, 10, _MOUNTAINS, "snow, winter, cabin", 2, "Zermatt"),
    DemoTheme(land.draw_misty_forest, 11, _FOREST, "deer, mist, morning", 4),
    DemoTheme(land.draw_autumn, 11, _FOREST, "autumn, leaves, october", 10),
    DemoTheme(land.draw_tulips, 12, _FLOWERS, "tulips, spring, holland", 4, "Amsterdam"),
    DemoTheme(land.draw_sunflowers, 9, _FLOWERS, "sunflowers, yellow, summer", 8),
    DemoTheme(land.draw_poppies, 9, _FLOWERS, "poppies, red, meadow", 6),
    DemoTheme(land.draw_dunes, 9, _DESERT, "dunes, sahara, sand", 3, "Merzouga"),
    DemoTheme(land.draw_canyon, 9, _DESERT, "cactus, canyon, road trip", 5, "Arizona"),
    DemoTheme(land.draw_giraffes, 8, _SAFARI, "giraffes, acacia, sunset", 9, "Serengeti"),
    DemoTheme(land.draw_elephants, 8, _SAFARI, "elephants, herd, sunset", 9, "Serengeti"),
    DemoTheme(land.draw_aurora, 11, _NIGHT, "aurora, northern lights, arctic", 1, "Tromsø"),
    DemoTheme(land.draw_milky_way, 9, _NIGHT, "milky way, camping, tent", 8),
    DemoTheme(land.draw_moon, 8, _NIGHT, "moon, moonlight, pines", 11),
    DemoTheme(land.draw_balloon_festival, 10, _BALLOONS, "festival, colourful, countryside", 8),
    DemoTheme(land.draw_balloon_dawn, 10, _BALLOONS, "sunrise, valley, dawn", 5, "Cappadocia"),
    DemoTheme(water.draw_regatta, 12, _SAILING, "sailing, regatta, yachts", 7, "Cornwall"),
    DemoTheme(water.draw_coast, 10, "coast, sea, wind", "lighthouse, rocks, gulls", 7, "Cornwall"),
    DemoTheme(water.draw_skyline, 13, _CITY, "skyline, skyscrapers, lights", 12, "Singapore"),
    DemoTheme(water.draw_bridge, 9, _CITY, "bridge, river, steel", 10, "Lisbon"),
    DemoTheme(water.draw_canal, 10, _CITY, "canal, houses, old town", 4, "Amsterdam"),
    DemoTheme(water.draw_reef, 11, _UNDERWATER, "fish, coral, reef", 8, "Bali"),
    DemoTheme(water.draw_deep_sea, 8, _UNDERWATER, "jellyfish, glow, deep", 8, "Bali"),
    DemoTheme(water.draw_flamingos, 8, _BIRDS, "flamingos, lagoon, pink", 7, "Algarve"),
    DemoTheme(home.draw_blossom, 9, _BIRDS, "blossom, garden, spring", 4),
    DemoTheme(home.draw_windowsill, 9, _CATS, "window, plant, watching", 3),
    DemoTheme(home.draw_sofa, 8, _CATS, "sofa, cosy, sunday", 11),
    # The dog appears in several topics, which makes it a useful example for a label.
    DemoTheme(home.add_dog(water.draw_beach), 7, _BEACH, "dog, Biscuit, walk", 7, "Cornwall"),
    DemoTheme(home.add_dog(land.draw_snowfield), 6, "mountains, snow, winter", "dog, Biscuit, walk", 2, "Zermatt"),
    DemoTheme(home.add_dog(land.draw_autumn), 6, "forest, autumn, trees", "dog, Biscuit, walk", 10),
    DemoTheme(home.add_dog(land.draw_meadow), 5, "field, meadow, trees", "dog, Biscuit, puppy", 5),
)
