// One question or change for handler.py, followed until it is answered or cancelled.

import { tr } from "../../views/viewer/page/messages.js";

export class Request {
  isCancelled = false;

  // `send` takes a message and any bytes, and gives the reply. `onProgress` is told what is under way.
  constructor(send, onProgress) {
    Object.assign(this, { send, onProgress });
  }

  cancel() {
    this.isCancelled = true;
  }

  async ask(message) {
    let reply = await this.send(message);
    while (reply.job) {
      if (!this.isCancelled) this.onProgress(reply);
      reply = await this.send({ type: this.isCancelled ? "cancel" : "wait", job: reply.job });
    }
    return reply;
  }

  // Send a file in pieces, and then ask for it to be taken as a table, a hold-out or a model.
  async upload(file, role, version) {
    const begun = await this.send({ type: "begin_upload", name: file.name, size: file.size });
    if (!begun.result) return begun;
    const { upload, pieceBytes } = begun.result;
    for (let start = 0; start < file.size; start += pieceBytes) {
      if (start) this.onProgress({ activity: tr("uploading"), done: start / file.size });
      const piece = await file
        .slice(start, start + pieceBytes)
        .arrayBuffer()
        .catch(() => null);
      if (!piece) return { error: tr("The browser cannot read {name}. Choose it again.", { name: file.name }) };
      const reply = this.isCancelled ? { cancelled: true } : await this.send({ type: "add_piece", upload }, piece);
      if (reply.error || reply.cancelled) return reply;
    }
    return this.ask({ type: "take_upload", upload, role, version });
  }
}
