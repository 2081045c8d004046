// For any other language, views/viewer/modules.py writes this module anew.

export const LANGUAGE = "en";
export const TRANSLATIONS = {};
