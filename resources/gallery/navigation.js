// Routing. The page is a function of the URL fragment and of `history.state`, which has these optional fields:
//   anchor          the scroll position of the grid
//   isOverlay       the viewer or the drawer was opened from the previous entry, so closing it goes back
//   isDrawerOpen
//   isTypedSearch   typing created the entry, so more typing replaces it

const SAVE_DELAY_MILLISECONDS = 150; // Browsers limit the rate of history updates.

const content = getElement("content");
const grid = new PhotoGrid(getElement("grid"), content);
let route = {}; // What is shown: {folder, query, photo, error}.
let queryError = "";
let saveTimer = 0;

function saveAnchor() {
  history.replaceState({ ...history.state, anchor: grid.anchor }, "");
}

function pushAddress(address, state = {}) {
  saveAnchor();
  history.pushState(state, "", address);
  renderPage();
}

function replaceAddress(address, state = history.state) {
  history.replaceState(state, "", address);
  renderPage();
}

/** Return the photos and folders of the whole gallery that match `query`, and the error of an invalid one. */
function findMatches(query) {
  try {
    return query.trim() ? searchGallery(query) : { photos };
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    return { photos: [], folders: [], error: error.message };
  }
}

function showListing({ folder, query }) {
  const matches = findMatches(query);
  const isInScope = (descendant) => descendant.path.includes(folder);
  const listedPhotos = matches.photos.filter((photo) => isInScope(photo.folder));
  const isSearch = Boolean(folder && query.trim());
  queryError = matches.error ?? "";
  if (getElement("search").value !== query) getElement("search").value = query;
  showLocation(folder, query);
  showFolderTiles(matches.folders?.filter((match) => match !== folder && isInScope(match)) ?? folder?.children ?? []);
  const scopeText = isSearch ? ` for “${query.trim()}” in ${folder.parent ? folder.name : "the whole gallery"}` : "";
  getElement("count").textContent = folder ? formatPhotoCount(listedPhotos.length) + scopeText : "";
  Object.assign(getElement("widen"), {
    hidden: Boolean(folder) && !(isSearch && folder.parent),
    href: formatAddress({ query }),
    textContent: query.trim() ? `Search the whole gallery (${matches.photos.length.toLocaleString()})` : "Show all photos",
  });
  Object.assign(getElement("clear"), { hidden: !isSearch, href: formatAddress({ folder }) });
  grid.setPhotos(listedPhotos, (photo) => formatAddress({ folder, query, photo }), null);
}

function renderPage() {
  clearTimeout(saveTimer);
  const [previousRoute, focusedElement] = [route, document.activeElement];
  route = parseAddress(location.hash);
  const { folder, query, photo } = route;
  const isNewListing = folder !== previousRoute.folder || query !== previousRoute.query;
  if (isNewListing) showListing(route);
  // A later export moved the photo out of the folder or the search results.
  if (photo && !grid.photos.includes(photo)) return replaceAddress(formatAddress({ folder: photo.folder, photo }), {});
  getElement("message").textContent = route.error || queryError;
  if (isNewListing || route.error || previousRoute.error) grid.scrollToAnchor(history.state?.anchor ?? null);
  const titleParts = [photo && describePhoto(photo), query.trim() && `“${query.trim()}”`, getElement("heading").textContent];
  document.title = [...titleParts, folder !== data.root && data.root.name].filter(Boolean).join(" – ");

  setDrawerOpen(Boolean(history.state?.isDrawerOpen));
  if (photo) return showInViewer(grid.photos, grid.photos.indexOf(photo));
  getElement("viewer").close();
  if (previousRoute.photo && !isNewListing) {
    if (!route.error || history.state?.anchor) grid.focusTile(grid.photos.indexOf(previousRoute.photo));
  } else if (isNewListing && !focusedElement.getClientRects().length) {
    // The focused element was removed. Prefer the tile of the previous folder, unless that would scroll the grid away.
    const links = grid.anchor?.photoId ? [] : [...getElement("subfolders").querySelectorAll("a")];
    (links.find((link) => link.hash === formatAddress({ folder: previousRoute.folder })) ?? content).focus();
  }
}

/** Leave the history entry of a dialog that the user closed. */
function leaveOverlay() {
  if (history.state?.isOverlay) history.back();
  else replaceAddress(formatAddress({ ...route, photo: null }));
}

document.onclick = (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || hasModifier(event)) return;
  event.preventDefault();
  const address = link.getAttribute("href");
  const isCurrent = address === (location.hash || "#");
  if (link.id === "skip") content.focus();
  else if (link.matches(".tile")) pushAddress(address, { isOverlay: true, anchor: grid.anchor });
  else if (getElement("drawer").open && isCurrent) getElement("drawer").close();
  else if (getElement("drawer").open) replaceAddress(address, {});
  else if (!isCurrent) pushAddress(address);
};
document.onkeydown = (event) => {
  const isForGrid = event.target === document.body || content.contains(event.target);
  if (!isForGrid || route.photo || hasModifier(event)) return;
  // The browser scrolls through the sub-folders itself, but only if the focus is inside the scroller.
  const isAboveGrid = !event.target.matches(".tile") && content.scrollTop + content.clientHeight / 2 < getElement("grid").offsetTop;
  if (isAboveGrid && event.target === document.body && /^(Arrow|Page|End)/.test(event.key)) content.focus();
  if (!isAboveGrid && grid.moveFocus(event.key)) event.preventDefault();
};
getElement("search").oninput = ({ target }) => {
  const address = formatAddress({ folder: route.folder, query: target.value });
  (history.state?.isTypedSearch ? replaceAddress : pushAddress)(address, { isTypedSearch: true });
};
getElement("search").onkeydown = ({ key, isComposing }) => {
  if (key === "Enter" && !isComposing) content.focus(); // Hides an on-screen keyboard.
};
getElement("menu").onclick = () => pushAddress(location.hash || "#", { isOverlay: true, isDrawerOpen: true, anchor: grid.anchor });
getElement("close-drawer").onclick = () => getElement("drawer").close();
getElement("drawer").onclose = ({ target }) => !target.open && history.state?.isDrawerOpen && leaveOverlay();
getElement("viewer").onclose = ({ target }) => !target.open && route.photo && leaveOverlay();
bindViewerControls((offset) => {
  const photo = grid.photos[grid.photos.indexOf(route.photo) + offset];
  if (photo) replaceAddress(formatAddress({ ...route, photo }));
});
content.addEventListener("scroll", () => {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveAnchor, SAVE_DELAY_MILLISECONDS);
});
history.scrollRestoration = "manual";
window.onpopstate = renderPage;
renderPage();
