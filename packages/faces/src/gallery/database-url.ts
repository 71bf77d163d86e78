/** Also with a mistyped scheme, which as a path would make a folder that is named after the password. */
export const isDatabaseUrl = (location: unknown): boolean => /^(?!file:)[a-z][\w+.-]+:\/\//i.test(String(location));
