// The virtualized photo grid. Only the focused tile and those near the viewport exist.

const MAX_GRID_HEIGHT = 15e6; // Near the browsers' layout limit, in pixels; a longer list scrolls faster instead.
const TILE_SIDE = 210;
const OVERSCAN_ROWS = 2;

class PhotoGrid {
  photos = [];
  /** The scroll position, independent of the layout: the first visible photo, and the rows scrolled past its top. */
  anchor = null;
  #tiles = new Map(); // By index in `photos`.
  #layout = {};
  #anchorScrollTop = 0;

  constructor(element, scroller) {
    Object.assign(this, { element, scroller });
    scroller.addEventListener("scroll", () => this.#onScroll());
    new ResizeObserver(() => this.scrollToAnchor(this.anchor)).observe(scroller);
  }

  /** Show `photos` at `anchor`, or from the top if it is null. `getAddress` returns the link of a photo. */
  setPhotos(photos, getAddress, anchor) {
    Object.assign(this, { photos, getAddress });
    this.#tiles.clear();
    this.element.replaceChildren();
    this.scrollToAnchor(anchor);
  }

  scrollToAnchor(anchor) {
    const [width, viewportHeight] = [this.element.clientWidth, this.scroller.clientHeight];
    const columnCount = Math.max(3, Math.round(width / TILE_SIDE));
    const side = Math.max(1, width / columnCount);
    const fullHeight = Math.ceil(this.photos.length / columnCount) * side;
    const height = Math.min(fullHeight, MAX_GRID_HEIGHT);
    const scrollSpeed = fullHeight > height ? (fullHeight - viewportHeight) / (height - viewportHeight) : 1;
    this.#layout = { width, viewportHeight, columnCount, side, scrollSpeed };
    this.element.style.height = `${height}px`;
    const index = anchor?.photoId ? this.photos.findIndex((photo) => photo.id === anchor.photoId) : -1;
    if (index >= 0) this.#viewportTop = this.#getTileTop(index) + anchor.rowOffset * side;
    else this.scroller.scrollTop = (anchor?.headerFraction ?? 0) * this.element.offsetTop;
    this.anchor = anchor;
    this.#anchorScrollTop = this.scroller.scrollTop;
    this.#drawTiles();
  }

  /** Focus the tile at `index`, and scroll as little as makes it visible. */
  focusTile(index) {
    const tileTop = this.#getTileTop(index);
    this.#viewportTop = Math.min(tileTop, Math.max(this.#viewportTop, tileTop + this.#layout.side - this.#layout.viewportHeight));
    this.#onScroll();
    this.#tiles.get(index)?.focus({ preventScroll: true });
  }

  /** Move the focus for an arrow, page, Home or End `key`. Return whether the key was handled. */
  moveFocus(key) {
    const { columnCount, side, viewportHeight } = this.#layout;
    const pageSize = Math.max(1, Math.floor(viewportHeight / side)) * columnCount;
    const offsets = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columnCount, ArrowDown: columnCount, PageUp: -pageSize, PageDown: pageSize };
    const offset = { ...offsets, Home: -Infinity, End: Infinity }[key];
    if (!offset || !this.photos.length) return false;
    let index = this.#findFocusedIndex();
    const tileOffset = this.#getTileTop(index) - this.#viewportTop;
    if (!(tileOffset > -side && tileOffset < viewportHeight)) index = Math.max(0, Math.ceil(this.#viewportTop / side)) * columnCount;
    if (key.startsWith("Page")) this.#viewportTop += (offset / columnCount) * side;
    this.focusTile(Math.max(0, Math.min(this.photos.length - 1, index + offset)));
    if (index + offset < 0) this.scroller.scrollTop = Math.max(0, this.element.offsetTop + side - viewportHeight);
    return true;
  }

  /** The top of the viewport in the grid at its full height. It is negative while the content above is visible. */
  get #viewportTop() {
    const offset = this.scroller.scrollTop - this.element.offsetTop;
    return offset > 0 ? offset * this.#layout.scrollSpeed : offset;
  }

  set #viewportTop(top) {
    this.scroller.scrollTop = this.element.offsetTop + (top > 0 ? top / this.#layout.scrollSpeed : top);
  }

  #getTileTop(index) {
    return Math.floor(index / this.#layout.columnCount) * this.#layout.side;
  }

  #findFocusedIndex() {
    return [...this.#tiles].find(([, tile]) => tile === document.activeElement)?.[0];
  }

  #onScroll() {
    const { width, side, columnCount } = this.#layout;
    // A scroll event that a resize caused keeps the anchor, so that repeated rotations do not drift.
    if (width === this.element.clientWidth && this.scroller.scrollTop !== this.#anchorScrollTop) {
      const row = Math.round(this.#viewportTop / side);
      this.#anchorScrollTop = this.scroller.scrollTop;
      this.anchor =
        this.#viewportTop < 0
          ? { headerFraction: this.scroller.scrollTop / this.element.offsetTop }
          : { photoId: this.photos[row * columnCount]?.id, rowOffset: this.#viewportTop / side - row };
    }
    this.#drawTiles();
  }

  #drawTiles() {
    const { columnCount, side, viewportHeight } = this.#layout;
    const top = this.#viewportTop;
    const skippedHeight = top - (this.scroller.scrollTop - this.element.offsetTop);
    const first = Math.max(0, Math.floor(top / side) - OVERSCAN_ROWS) * columnCount;
    // The first row exists even below many sub-folders, so that Tab reaches it.
    const end = Math.min(this.photos.length, Math.max(1, Math.ceil((top + viewportHeight) / side) + OVERSCAN_ROWS) * columnCount);
    const indices = new Set([this.#findFocusedIndex() ?? []].flat());
    for (let index = first; index < end; index++) indices.add(index);
    for (const [index, tile] of this.#tiles) {
      if (indices.has(index)) continue;
      tile.remove();
      this.#tiles.delete(index);
    }
    // Inserting in reverse keeps the DOM in grid order, which is the tab order.
    let nextTile = null;
    for (const index of [...indices].sort((left, right) => right - left)) {
      if (!this.#tiles.has(index)) this.#tiles.set(index, this.element.insertBefore(this.#createTile(this.photos[index]), nextTile));
      nextTile = this.#tiles.get(index);
      Object.assign(nextTile.style, {
        left: `${(index % columnCount) * side}px`,
        top: `${this.#getTileTop(index) - skippedHeight}px`,
        width: `${side}px`,
        height: `${side}px`,
      });
    }
  }

  #createTile(photo) {
    return createElement("a", { className: "tile", href: this.getAddress(photo) }, createThumbnail(photo, describePhoto(photo)));
  }
}
