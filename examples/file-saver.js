import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { MemorySaver } from '@langchain/langgraph';

/** A LangGraph checkpointer that outlives the process and, unlike the SQLite one, needs no compiler. */
export class FileSaver extends MemorySaver {
  #path;

  constructor(path) {
    super();
    this.#path = path;
    if (existsSync(path)) Object.assign(this, deserialize(readFileSync(path)));
  }

  async put(...args) {
    const config = await super.put(...args);
    this.#saveFile();
    return config;
  }

  async putWrites(...args) {
    await super.putWrites(...args);
    this.#saveFile();
  }

  #saveFile() {
    writeFileSync(this.#path, serialize({ storage: this.storage, writes: this.writes }), { flush: true });
  }
}
