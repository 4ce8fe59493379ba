// The modal dialog that shows one photo.

const MIN_SWIPE_PIXELS = 50;
const MAX_NAME_LENGTH = 60; // In code points, which keeps the name within 255 bytes.
const PROGRESS_TEXTS = { loading: "Loading…", loaded: "", failed: "This photo could not be loaded." };

/** Return a download name from the published day and title or tags, such as "2019-07-14 Low tide.jpg". */
function formatFileName(photo) {
  const characters = [...`${photo.day} ${describePhoto(photo)}`.replace(/[\s\p{C}\\/:*?"<>|]+/gu, " ")];
  return `${characters.slice(0, MAX_NAME_LENGTH).join("").replace(/^[. ]+|[. ]+$/g, "") || "Photo"}.jpg`;
}

function setLoadState(state) {
  if (state !== "failed" && document.activeElement === getElement("retry")) getElement("close").focus();
  getElement("viewer").dataset.state = state;
  getElement("progress-text").textContent = PROGRESS_TEXTS[state];
}

function loadPicture(photo) {
  // A reused element would keep showing the previous picture until this one arrives.
  const picture = createElement("img", { id: "picture", src: getImageUrl(photo), alt: describePhoto(photo), draggable: false });
  picture.onload = picture.onerror = ({ type }) => picture.isConnected && setLoadState(type === "load" ? "loaded" : "failed");
  getElement("picture").replaceWith(picture);
  getElement("retry").onclick = () => loadPicture(photo);
  setLoadState(picture.complete && picture.naturalWidth ? "loaded" : "loading");
}

function showInViewer(photoList, index) {
  const photo = photoList[index];
  const day = photo.day && new Date(`${photo.day}T12:00`).toLocaleDateString(undefined, { dateStyle: "long" });
  const positionText = `${(index + 1).toLocaleString()} of ${photoList.length.toLocaleString()}`;
  loadPicture(photo);
  Object.assign(getElement("save"), { href: getImageUrl(photo), download: formatFileName(photo) });
  getElement("title").textContent = photo.title;
  getElement("facts").textContent = [photo.isVideo && "A still from a video", day, positionText].filter(Boolean).join(" · ");
  getElement("tags").textContent = getTags(photo).join(" · ");
  getElement("previous").ariaDisabled = String(index === 0);
  getElement("next").ariaDisabled = String(index === photoList.length - 1);
  if (!getElement("viewer").open) getElement("viewer").showModal();
  if (index + 1 < photoList.length) new Image().src = getImageUrl(photoList[index + 1]);
}

/** Call `moveBy` with -1 or 1 for the viewer's buttons, the arrow keys and swipes. */
function bindViewerControls(moveBy) {
  const stage = getElement("stage");
  let swipeStart = null;
  getElement("close").onclick = () => getElement("viewer").close();
  getElement("previous").onclick = () => moveBy(-1);
  getElement("next").onclick = () => moveBy(1);
  document.addEventListener("keydown", (event) => {
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (offset && getElement("viewer").open && !hasModifier(event)) moveBy(offset);
  });
  stage.onpointerdown = (event) => (swipeStart = event.isPrimary ? event : null); // A second finger is a pinch.
  stage.onpointerup = ({ clientX, clientY }) => {
    if (swipeStart && Math.abs(clientX - swipeStart.clientX) > Math.max(MIN_SWIPE_PIXELS, Math.abs(clientY - swipeStart.clientY))) {
      moveBy(Math.sign(swipeStart.clientX - clientX));
    }
    swipeStart = null;
  };
  // While zoomed in, one finger pans the picture.
  visualViewport.onresize = () => stage.classList.toggle("zoomed", visualViewport.scale > 1.01);
}
