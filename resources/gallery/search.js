// The query language of organizer/search, over the published titles, tags, folder names and days.

const MAX_TERMS = 64;
const MAX_DEPTH = 16;
const NAMED_MONTH = String.raw`(?:(\d\d?) )?(${data.language.months.join("|")}),? ([12]\d{3})`;
const FIELD = String.raw`(?:(?<field>camera|label|album|tag|place|person|stars|date|flag|type|is):\s*)?`;
// Parentheses that pair up inside a word, as in "IMG_1(2).jpg" and "(2).jpg", belong to it.
const VALUE = String.raw`(?<open>\((?![^\s()]*\)[^\s()]))|["“”](?<phrase>[^"“”]*)["“”]?|(?<word>(?:\([^\s()]*\)|[^\s)])+)|(?=\))|$`;
const TOKEN = new RegExp(String.raw`(?<close>\))|(?<operator>or(?![^\s()]))|(?<minus>-?)(?:(?<month>${NAMED_MONTH})(?![^\s)])|${FIELD}(?:${VALUE}))`, "gi");
const DATE = String.raw`[12]\d{3}(?:[-/.]\d\d?){0,2}`;
const PERIOD = new RegExp(String.raw`^(?:(${DATE})|(${DATE})?\.\.(${DATE})?)$`);
const DIACRITICS = new RegExp(data.language.diacritics, "gu");
const UNSPACED_CHARACTERS = new RegExp(data.language.unspaced_characters, "gu");
const irregularPlurals = new Map(data.language.irregular_plurals);
const letterReplacements = new Map(Object.entries(data.language.letter_replacements));
let searchIndex = null; // Built by the first search.

class QueryError extends Error {}

/** Return the words of `text`, without case or diacritics. */
function splitWords(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(DIACRITICS, "").replaceAll("\ufe0f", "").normalize("NFC");
  const foldedText = letters.replace(/[^\0-\x7f]/g, (letter) => letterReplacements.get(letter) ?? letter);
  return foldedText.replace(UNSPACED_CHARACTERS, " $& ").match(/[\p{L}\p{N}\p{M}\p{So}]+/gu) ?? [];
}

function listSingulars(word) {
  if (irregularPlurals.has(word)) return [irregularPlurals.get(word)];
  if (data.language.not_plurals.includes(word)) return [];
  return data.language.plural_rules
    .filter(([plural, , stemPattern]) => word.endsWith(plural) && new RegExp(stemPattern).test(word.slice(0, -plural.length)))
    .map(([plural, singular]) => word.slice(0, -plural.length) + singular);
}

/** Return `word` with its possible singular and plural forms. */
function listVariants(word) {
  const plurals = [`${word}s`, `${word}es`, `${word.slice(0, -1)}ies`, ...irregularPlurals.keys()];
  return [word, ...listSingulars(word), ...plurals.filter((plural) => listSingulars(plural).includes(word))];
}

/** Return the index entry of `text`: its words between spaces, and the keys under which it is one whole tag. */
function createEntry(text, containedTags = []) {
  const words = splitWords(text);
  return { words: ` ${words.join(" ")} `, keys: [words.join(""), ...containedTags.map((tag) => splitWords(tag).join(""))] };
}

function buildSearchIndex() {
  return {
    tags: data.tags.map((tag, tagIndex) => createEntry(tag, data.tag_parts[tagIndex]?.map((partIndex) => data.tags[partIndex]))),
    titles: photos.map((photo) => photo.title && createEntry(photo.title)),
    folders: [...foldersById.values()].map((folder) => ({ folder, ...createEntry(folder.name) })),
  };
}

// Each matcher is a predicate over index entries.

function createKeyMatcher(text) {
  const keys = new Set(listVariants(splitWords(text).join("")).filter(Boolean));
  return (entry) => entry.keys.some((key) => keys.has(key));
}

function createWordMatcher(text) {
  const words = splitWords(text);
  const phrases = words.length ? listVariants(words.at(-1)).map((variant) => ` ${[...words.slice(0, -1), variant].join(" ")} `) : [];
  const matchesKey = createKeyMatcher(text);
  return (entry) => matchesKey(entry) || phrases.some((phrase) => entry.words.includes(phrase));
}

function createPrefixMatcher(text) {
  const prefix = ` ${splitWords(text).join(" ")}`;
  return (entry) => prefix !== " " && entry.words.includes(prefix);
}

/** Return a Boolean per photo: whether `matches` accepts an entry of one of its `fields`. */
function matchEntries(matches, fields = ["tags", "titles"]) {
  const isTagMatch = fields.includes("tags") ? searchIndex.tags.map(matches) : [];
  const titles = fields.includes("titles") ? searchIndex.titles : [];
  const mask = photos.map((photo, index) => photo.tagIndices.some((tagIndex) => isTagMatch[tagIndex]) || Boolean(titles[index] && matches(titles[index])));
  for (const { folder } of fields.includes("folders") ? searchIndex.folders.filter(matches) : []) {
    if (folder.parent) mask.fill(true, folder.start, folder.end);
  }
  return mask;
}

/** Match `text` by the first method that finds a photo. Folders come second: "cat, tiger" also holds cats. */
function matchPlainWord(text) {
  for (const matches of [createWordMatcher(text), createPrefixMatcher(text)]) {
    for (const fields of [["tags", "titles"], ["folders"]]) {
      const mask = matchEntries(matches, fields);
      if (mask.includes(true)) return mask;
    }
  }
  return [];
}

/** Return the first and last year, month or day of "2019", "July 2019", "2019-7-14" or "2019..2021" in ISO form, or null. */
function parsePeriod(text) {
  const [, day, month, year] = new RegExp(`^${NAMED_MONTH}$`).exec(text.toLowerCase()) ?? [];
  if (month) return parsePeriod(`${year}-${data.language.months.indexOf(month) + 1}${day ? `-${day}` : ""}`);
  const match = text !== ".." && PERIOD.exec(text);
  if (!match) return null;
  const period = [match[1] ?? match[2] ?? "1000", match[1] ?? match[3] ?? "9998"];
  const isoDates = period.map((date) => date.split(/[-/.]/).map((part) => part.padStart(2, "0")).join("-"));
  return isoDates.every((date) => new Date(date).toJSON()?.startsWith(date)) ? isoDates : null;
}

/** Return the alternatives of `query`. Each lists terms and groups, which have `alternatives` of their own. */
function parseQuery(query) {
  const tokens = [...query.matchAll(TOKEN)].map(({ groups }) => {
    const isOperator = groups.operator === "OR"; // In any other case it is a word.
    const text = isOperator ? "" : (groups.operator ?? groups.month ?? groups.phrase ?? groups.word ?? "").trim();
    return { ...groups, isOperator, text: text === "-" ? "" : text };
  });
  const termCount = tokens.filter((token) => token.text).length;
  if (termCount > MAX_TERMS) throw new QueryError(`A search can have at most ${MAX_TERMS} terms, not ${termCount}.`);
  return parseAlternatives(tokens.reverse(), undefined, 0);
}

/** Pop `tokens` to the end of the current group. `groupField` applies to its terms that have no field. */
function parseAlternatives(tokens, groupField, depth) {
  if (depth > MAX_DEPTH) throw new QueryError(`A search can have at most ${MAX_DEPTH} levels of parentheses.`);
  const alternatives = [[]];
  for (let token; (token = tokens.pop()) && !(token.close && depth); ) {
    const field = token.month && !depth ? "date" : (token.field?.toLowerCase() ?? groupField);
    const isExcluded = Boolean(token.minus);
    if (token.isOperator) alternatives.push([]);
    if (token.text) alternatives.at(-1).push({ field, text: token.text, isExcluded });
    const nested = token.open ? parseAlternatives(tokens, field, depth + 1) : [];
    // Redundant parentheses are dropped, so that "Mercury (planet)" remains the words of one tag.
    if (nested.length) alternatives.at(-1).push(...(isExcluded || nested.length > 1 ? [{ alternatives: nested, isExcluded }] : nested[0]));
  }
  return alternatives.filter((operands) => operands.length);
}

function matchTerm({ field, text }) {
  if (field === "tag") return matchEntries(createWordMatcher(text), ["tags"]);
  if (field === "label") return matchEntries(createWordMatcher(text), ["folders"]);
  if (field && field !== "date") throw new QueryError(`The gallery has no “${field}:” data. Search for titles, tags, folders or dates.`);
  const period = parsePeriod(text);
  if (!period && field) throw new QueryError(`“${text}” is not a date such as 2019, 2019-07-14 or 2019..2021.`);
  if (!period) return matchEntries(createWordMatcher(text));
  const isTextMatch = field ? [] : matchEntries(createWordMatcher(text)); // "2019" may also be a tag.
  const [first, last] = period;
  return photos.map(({ day }, index) => isTextMatch[index] || (day >= first && day.slice(0, last.length) <= last));
}

/** Return a Boolean per photo for a term or a group. With `isExact`, as in an exclusion, no word matches as a prefix. */
function matchOperand(operand, isExact) {
  const masks = operand.alternatives?.map((operands) => matchAlternative(operands, isExact || operand.isExcluded)) ?? [matchTerm(operand)];
  return photos.map((_, index) => masks.some((mask) => mask[index]) !== operand.isExcluded);
}

function matchAlternative(operands, isExact) {
  const isPlainWord = (operand) => !isExact && operand.text && !operand.field && !operand.isExcluded && !parsePeriod(operand.text);
  const filters = operands.filter((operand) => !isPlainWord(operand)).map((operand) => matchOperand(operand, isExact));
  const words = operands.filter(isPlainWord).map((term) => term.text);
  const contentWords = words.filter((word) => !["", ...data.language.stop_words].includes(splitWords(word).join("")));
  const wordMasks = (contentWords.length ? contentWords : words).map(matchPlainWord);
  const isWholeTag = matchEntries(createKeyMatcher(words.join(" ")), ["tags"]);
  return photos.map((_, index) => filters.every((mask) => mask[index]) && (isWholeTag[index] || wordMasks.every((mask) => mask[index])));
}

/** Return the photos of the whole gallery that match `query`, and the folders that it names. Throws QueryError. */
function searchGallery(query) {
  searchIndex ??= buildSearchIndex();
  const alternatives = parseQuery(query);
  const isMatch = matchOperand({ alternatives, isExcluded: false }, false);
  const matchingPhotos = photos.filter((_, index) => isMatch[index] || !alternatives.length);
  // A folder name may read as other terms, as "Summer 2019" does.
  const matchesName = createWordMatcher(alternatives.flat().some((operand) => operand.isExcluded) ? "" : query);
  const isInNamedFolder = matchEntries(matchesName, ["folders"]);
  return {
    photos: matchingPhotos.length ? matchingPhotos : photos.filter((_, index) => isInNamedFolder[index]),
    folders: searchIndex.folders.filter(matchesName).map((entry) => entry.folder),
  };
}
