/** The notes that come from reading a file. */
export const fileNotes = { en: {}, cs: {} };
