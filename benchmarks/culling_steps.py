"""The window benchmark's steps for stacks, rating keys and the flag filter."""


def cull_photos(driver, time_step):
    navigator = driver.page.navigator
    navigator.go_to(None)
    driver.wait_until_idle().grid.setFocus()
    navigator.selection.set_mask(False)
    with time_step("turn stacks off"):
        driver.press_keys("Shift+S")
    with time_step("find and show stacks"):
        driver.press_keys("Shift+S")
    driver.click_item(int(driver.view.tiles.is_collapsed.argmax()))
    with time_step("expand or collapse a stack"):
        driver.press_keys("S")
    for name, key in (("rate a photo", "3"), ("pick a photo", "P"), ("reject a photo", "X")):
        with time_step(name):
            driver.press_keys(key)
    for flag in ("reject", "none", None):
        with time_step("filter by flag"):
            navigator.update_filter(flag=flag)
    driver.press_keys(*["Ctrl+Z"] * 3)
