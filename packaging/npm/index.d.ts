/** A connection that can load an extension, such as one of better-sqlite3 or node:sqlite. */
export interface Database {
  loadExtension(path: string): unknown;
}

/** Loads copyext into a connection. */
export function load(db: Database): void;

/** The absolute path of the extension's shared library. */
export function loadablePath(): string;
