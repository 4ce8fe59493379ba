// The published photos and folders, their addresses, and DOM helpers. template.py joins all scripts into one.
"use strict";

const MIN_SAMPLE_OVERLAP = 0.6;

const getElement = (id) => document.getElementById(id);
const data = JSON.parse(getElement("data").textContent);
const photos = data.photos.map(([key, title, day, tagIndices, isVideo, id]) => ({ key, title, day, tagIndices, isVideo, id }));
const photosById = new Map(photos.map((photo) => [photo.id, photo]));
const foldersById = new Map();
indexFolder(data.root, 0, null);

/** Give each folder of a subtree its `path` from the root and its range [start, end) in `photos`. Return the end. */
function indexFolder(folder, start, parent) {
  Object.assign(folder, { start, parent, path: [...(parent?.path ?? []), folder] });
  foldersById.set(folder.id, folder);
  for (const photo of photos.slice(start, start + folder.photo_count)) photo.folder = folder;
  folder.end = folder.children.reduce((next, child) => indexFolder(child, next, folder), start + folder.photo_count);
  return folder.end;
}

const getImageUrl = ({ key }, suffix = "") => `pictures/${key.slice(0, 2)}/${key.slice(2)}${suffix}.jpg`;
const getTags = (photo) => photo.tagIndices.map((tagIndex) => data.tags[tagIndex]);
const describePhoto = (photo) => photo.title || getTags(photo).slice(0, 3).join(", ") || `Photo in ${photo.folder.name}`;
const formatPhotoCount = (count) => `${count.toLocaleString()} photo${count === 1 ? "" : "s"}`;

/** Return the URL fragment of a route. The root folder and an empty query are omitted. */
function formatAddress({ folder, query, photo }) {
  // A photo's link needs no sample: it falls back to the photo's own folder.
  const folderKey = folder?.parent && (photo ? folder.id : [folder.id, ...folder.sample].join("."));
  const parameters = { folder: folderKey, search: query, photo: photo?.id };
  return `#${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
}

/** Return the folder with the ID in `folderKey` or, as after a rename, the one that has most of the same photos. */
function findFolder(folderKey) {
  const [id, ...sample] = folderKey.split(".");
  if (foldersById.has(id)) return foldersById.get(id);
  const getOverlap = (folder) => folder.sample.filter((token) => sample.includes(token)).length / Math.max(sample.length, folder.sample.length);
  const candidates = [...foldersById.values()].filter((folder) => getOverlap(folder) >= MIN_SAMPLE_OVERLAP);
  return candidates.sort((left, right) => getOverlap(right) - getOverlap(left))[0];
}

/** Return the route of a URL fragment. Its `folder` is null if there is nothing to show, and `error` says why. */
function parseAddress(fragment) {
  const { folder: folderKey, search: query = "", photo: photoId, ...unknown } = Object.fromEntries(new URLSearchParams(fragment.slice(1)));
  if (Object.keys(unknown).length) return { folder: null, query: "", error: "This address is not part of the gallery." };
  // An identical copy has the suffix "-2", and the first copy may be the only one left.
  const photo = photosById.get(photoId) ?? photosById.get(photoId?.split("-")[0]);
  const folder = folderKey === undefined ? data.root : (findFolder(folderKey) ?? photo?.folder ?? null);
  const missingKind = photoId !== undefined && !photo ? "photo" : !folder && "folder";
  return { folder, query, photo, error: missingKind ? `This ${missingKind} is no longer here.` : "" };
}

function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const createThumbnail = (photo, alt = "") => createElement("img", { loading: "lazy", src: getImageUrl(photo, "-small"), alt });
const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
