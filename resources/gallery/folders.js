// The folder tree, the breadcrumbs and the sub-folder tiles.

function createFolderLink(folder, query = "") {
  return createElement(
    "a",
    { href: formatAddress({ folder, query }), title: folder.name, ariaLabel: `${folder.name}, ${formatPhotoCount(folder.end - folder.start)}` },
    folder.end > folder.start ? createThumbnail(photos[folder.start]) : "",
    createElement("span", { className: "name", dir: "auto" }, folder.name),
    createElement("small", {}, (folder.end - folder.start).toLocaleString()),
  );
}

function createFolderRow(folder) {
  folder.toggle = createElement("button", { ariaLabel: `Folders in ${folder.name}`, ariaExpanded: "false" }, "›");
  folder.toggle.disabled = !folder.parent || !folder.children.length;
  folder.toggle.onclick = () => setExpanded(folder, folder.toggle.ariaExpanded === "false");
  folder.link = createFolderLink(folder, getElement("search").value);
  folder.item = createElement("li", {}, createElement("div", { className: "row" }, folder.toggle, folder.link));
  return folder.item;
}

function setExpanded(folder, isExpanded) {
  if (!folder.children.length) return;
  folder.list ??= folder.item.appendChild(createElement("ul", {}, ...folder.children.map(createFolderRow)));
  folder.list.hidden = !isExpanded;
  folder.toggle.ariaExpanded = String(isExpanded);
}

/** Mark `currentFolder`, which may be null, in the tree and the header. Their links keep `query`. */
function showLocation(currentFolder, query) {
  for (const folder of currentFolder?.path.slice(1) ?? []) setExpanded(folder, true);
  for (const folder of foldersById.values()) {
    if (folder.link) Object.assign(folder.link, { href: formatAddress({ folder, query }), ariaCurrent: folder === currentFolder ? "page" : null });
  }
  currentFolder?.link.scrollIntoView({ block: "nearest" });
  const ancestors = currentFolder?.path.slice(0, -1) ?? [data.root];
  const links = ancestors.map((folder) => createElement("a", { href: formatAddress({ folder, query }), className: "name", dir: "auto" }, folder.name));
  getElement("breadcrumbs").replaceChildren(...links);
  getElement("heading").textContent = currentFolder?.name ?? "Not found";
}

function showFolderTiles(folders) {
  getElement("subfolders").replaceChildren(...folders.map((folder) => createElement("li", {}, createFolderLink(folder))));
}

/** Open or close the modal dialog that holds the tree on a narrow screen. */
function setDrawerOpen(isOpen) {
  const [drawer, tree] = [getElement("drawer"), getElement("folders")];
  const container = isOpen ? drawer : getElement("sidebar");
  if (tree.parentNode === container) return;
  container.append(tree);
  if (isOpen) drawer.showModal();
  else drawer.close();
  (isOpen ? tree.querySelector("[aria-current]") : getElement("menu"))?.focus();
}

getElement("folders").append(createElement("ul", {}, ...[data.root, ...data.root.children].map(createFolderRow)));
