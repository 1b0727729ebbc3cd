// Who takes part, and their answers. Each is kept in the browser as it is given, so a reload loses none.
"use strict";

// The link's parameters that may hold an id: our own, Prolific's, Mechanical Turk's and Sona's.
const ID_PARAMETERS = ["participant", "prolific_pid", "workerid", "survey_code", "id"];
const COLUMNS = ["participant", "list", "trial_number", "stimulus", "question", "answer", "rt"];

// What a recruiting site should have filled in, such as {{%PROLIFIC_PID%}}, is no id.
const PLACEHOLDER = /^(\$?\{.*\}|%.*%|\[.*\])$/;

function linkParameter(...names) {
  const given = new Map([...new URLSearchParams(location.search)].map(([name, value]) => [name.toLowerCase(), value]));
  return names.map((name) => given.get(name)?.trim()).find((value) => value && !PLACEHOLDER.test(value));
}

// "7" and "P07" take the lists in turn. Any other id always gets the same one, by the sum of its letters.
function listOf(participant) {
  const count = design.lists.length;
  const asked = Number(linkParameter("list"));
  if (Number.isInteger(asked) && asked >= 1 && asked <= count) return asked;
  const numbered = participant.match(/^\D*(\d{1,9})$/);
  const number = numbered ? Number(numbered[1]) : [...participant].reduce((sum, own) => sum + own.codePointAt(0), 0);
  return ((number + count - 1) % count) + 1;
}

// A cell that no spreadsheet runs as a formula.
function cell(value) {
  const text = /^[=+\-@]/.test(value) && isNaN(value) ? `'${value}` : String(value);
  return `"${text.replaceAll('"', '""')}"`;
}

class Records {
  constructor(participant) {
    this.participant = participant;
    this.key = `motion-style ${design.id} ${participant}`;
    this.fileName = `participant_${participant.replace(/[^\p{L}\p{N}_-]/gu, "_").slice(0, 60)}.csv`;
    this.isKept = true; // not where the browser refuses to store anything
    this.rows = this.stored();
    this.list = this.rows[0]?.list ?? listOf(participant);
  }

  stored() {
    try {
      return JSON.parse(localStorage.getItem(this.key)) ?? [];
    } catch {
      return [];
    }
  }

  has(trialNumber, question) {
    return this.rows.some((row) => row.trial_number === trialNumber && row.question === question);
  }

  add(row) {
    if (this.isKept) this.rows = this.stored(); // another tab may have gone on
    if (this.has(row.trial_number, row.question)) return;
    this.rows.push({ participant: this.participant, list: this.list, ...row });
    try {
      localStorage.setItem(this.key, JSON.stringify(this.rows));
    } catch {
      this.isKept = false;
    }
  }

  download() {
    const lines = [COLUMNS, ...this.rows.map((row) => COLUMNS.map((name) => row[name]))];
    const text = lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: this.fileName }).click();
  }
}
