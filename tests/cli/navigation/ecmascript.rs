//! Definitions in TypeScript and JavaScript.

use super::resolves;

#[test]
fn imports_and_requires() {
    resolves(&[
        ("lib/a.ts", "export function ⟦a⟧parse() {}\nexport class Reader { ⟦read⟧read() {} }\n"),
        ("lib/b/index.js", "export function ⟦b⟧parse() {}\nexport class Writer { read() {} }\n"),
        (
            "app/main.ts",
            "import { parse, Reader } from '../lib/a.js';
import * as b from \"../lib/b\";
function go(reader: Reader) { ⟨a⟩parse(); b.⟨b⟩parse(); reader.⟨read⟩read(); }
",
        ),
        ("app/old.js", "const { parse } = require('../lib/b');\n⟨b⟩parse();\n"),
    ]);
}

#[test]
fn paths_packages_and_re_exports() {
    resolves(&[
        (
            "tsconfig.json",
            "{\n  // Aliases.\n  \"compilerOptions\": { \"paths\": { \"@/*\": [\"./app/*\"], } }\n}\n",
        ),
        ("kit/package.json", "{ \"name\": \"@shop/kit\", \"main\": \"dist/index.js\" }"),
        ("kit/src/index.ts", "export * from './saw'\nexport { default as drill } from './bore'\n"),
        ("kit/src/saw.ts", "export const ⟦saw⟧saw = () => 1\nexport function ⟦decoy⟧plane() {}\n"),
        ("kit/src/bore.ts", "export default function ⟦bore⟧bore() {}\n"),
        ("app/glue.ts", "export function ⟦glue⟧glue() {}\n"),
        (
            "env.d.ts",
            "declare var ⟦flag⟧__SHARP__: boolean\ndeclare module 'x' { export function y(): void }\n",
        ),
        (
            "app/deep/main.ts",
            "import { saw as cut, drill } from '@shop/kit'
import { glue } from '@/glue'
import { plane } from 'elsewhere'
if (⟨flag⟩__SHARP__) { ⟨saw⟩cut(); ⟨bore⟩drill(); ⟨glue⟩glue(); ⟨⟩plane() }
",
        ),
    ]);
}

#[test]
fn types_are_inferred_and_narrowed() {
    resolves(&[(
        "a.ts",
        "interface Round { kind: 'round'; ⟦round⟧size: number }
interface Flat { kind: 'flat'; ⟦flat⟧size: number; ⟦dollar⟧$edge$: number }
class Pile { add(n: number) {} }
async function load(): Promise<(Round | Flat)[]> { return [{ kind: 'flat', ⟨flat⟩size: 1 }] }
export async function sum(seen: Set<number>) {
  for (const tile of await load()) {
    if (tile.kind === 'round') seen.⟨⟩add(tile.⟨round⟩size)
    else [tile].map(flat => flat.⟨flat⟩size + flat.⟨dollar⟩$edge$)
  }
}
",
    )]);
}

#[test]
fn a_dollar_is_part_of_a_name() {
    let marked = resolves(&[
        ("a.js", "export const ⟦plain⟧tick = 1, ⟦stream⟧tick$ = 2, ⟦bare⟧$ = 3\n"),
        ("b.js", "import * as a from './a'\na.⟨plain⟩tick\na.⟨stream⟩tick$\na.⟨bare⟩$\n"),
    ]);
    for (label, line) in [("plain", "b.js 2"), ("stream", "b.js 3"), ("bare", "b.js 4")] {
        assert_eq!(marked.fields(&["refs", marked.at(label)], &["path", "line"]), ["a.js 1", line]);
    }
}

#[test]
fn elements_and_scripts_in_pages_call() {
    let marked = resolves(&[
        ("badge.tsx", "export function ⟦badge⟧Badge() { return <b /> }\n"),
        (
            "card.tsx",
            "import { Badge } from './badge'\nexport const Card = () => <⟨badge⟩Badge />\n",
        ),
        (
            "page.vue",
            "<template><p>Badge</p></template>\n<script setup lang=\"ts\">\nimport { Badge } from './badge'\nfunction show() { ⟨badge⟩Badge() }\n</script>\n",
        ),
    ]);
    let mut callers = marked.fields(&["callers", marked.at("badge")], &["name"]);
    callers.sort();
    assert_eq!(callers, ["Card", "show"]);
}

#[test]
fn syntax_that_is_newer_than_the_grammar() {
    let marked = resolves(&[
        ("tray.ts", "export interface ⟦tray⟧Tray<in out T> { ⟦load⟧load: T }\n"),
        (
            "a.ts",
            "export type * from './tray'
interface Lift {
  <A>(a: A): A
  // Another.
  <⟦b⟧B>(a: number, b: B): ⟨b⟩B
  in?: string
  in2?: string
}
type Trays = import('./tray').⟨tray⟩Tray<number>[]
export const first = (trays: Trays) => trays[0].⟨load⟩load
",
        ),
    ]);
    assert!(!marked.tree.out(&["status"]).contains("syntax errors"));
}

#[test]
fn private_names_globals_and_flags() {
    resolves(&[
        ("a.ts", "export {}\ndeclare global { interface ⟦urn⟧Urn { ⟦fill⟧fill(): void } }\n"),
        ("b.ts", "export {}\ndeclare global { interface Urn { ⟦drain⟧drain(): void } }\n"),
        (
            "c.ts",
            "export class Meter {
  #⟦private⟧level = 1
  get ⟦public⟧level() { return this.#⟨private⟩level }
  twice() { return 2 * this.⟨public⟩level }
}
type Reading = { ok: true; ⟦good⟧value: number } | { ok: false; ⟦bad⟧value: string }
export function show(reading: Reading, urn: Urn) {
  urn.⟨fill⟩fill()
  urn.⟨drain⟩drain()
  return reading.ok ? reading.⟨good⟩value : reading.⟨bad⟩value
}
",
        ),
    ]);
}
