// What this tab remembers of a study across pages and reloads, and does not write into its folder.

export function recall(study, what) {
  return JSON.parse(sessionStorage.getItem(`${study}/${what}`));
}

export function remember(study, what, value) {
  sessionStorage.setItem(`${study}/${what}`, JSON.stringify(value));
}

/** For a study that is renamed or, with null, removed. */
export function transfer(study, to) {
  for (const key of Object.keys(sessionStorage).filter((key) => key.startsWith(`${study}/`))) {
    if (to != null && to !== study) sessionStorage.setItem(to + key.slice(study.length), sessionStorage.getItem(key));
    if (to !== study) sessionStorage.removeItem(key);
  }
}
