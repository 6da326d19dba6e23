//! Definitions in Go.

use super::resolves;

#[test]
fn packages_are_found_through_the_module() {
    resolves(&[
        ("go.mod", "module example.org/shed\n"),
        (
            "store/open.go",
            "package store\ntype ⟦db⟧DB struct{ ⟦size⟧Size int }\nfunc ⟦open⟧Open() (*DB, error) { return nil, nil }\n",
        ),
        (
            "store/close.go",
            "package store\nfunc (d *⟨db⟩DB) ⟦close⟧Close() int { return d.⟨size⟩Size }\n",
        ),
        (
            "net/store/open.go",
            "package store\ntype DB struct{ Size int }\nfunc Open() {}\nfunc (d DB) Close() {}\n",
        ),
        ("errors/new.go", "package errors\nfunc New() {}\n"),
        (
            "main.go",
            "package main
import (
\t\"errors\"
\tdisk \"example.org/shed/store\"
)
func main() {
\t⟦local⟧db, _ := disk.⟨open⟩Open()
\t⟨local⟩db.⟨close⟩Close()
\terrors.⟨⟩New(\"x\")
}
",
        ),
    ]);
}

#[test]
fn types_pass_through_embedding_collections_and_generics() {
    resolves(&[(
        "a.go",
        "package p
type lid struct{ ⟦tight⟧tight bool }
func (lid) ⟦turn⟧turn() {}
type knob struct{ tight bool }
func (knob) turn() {}
type Jar struct {
\t*lid
\t⟦field⟧knob knob
}
type Shelf[T any] struct{ items map[string][]T }
func First[T any](all []T) T { return all[0] }
func use(shelf Shelf[Jar], thing any, lids chan lid) {
\tfor _, jar := range shelf.items[\"a\"] {
\t\tjar.⟨turn⟩turn()
\t}
\t_ = First(shelf.items[\"b\"]).⟨tight⟩tight
\t_ = []Jar{{⟨field⟩knob: knob{}}}
\t(<-lids).⟨turn⟩turn()
\tswitch found := thing.(type) {
\tcase *lid:
\t\tfound.⟨turn⟩turn()
\t}
}
",
    )]);
}

#[test]
fn a_type_implements_an_interface_by_its_methods() {
    let marked = resolves(&[(
        "a.go",
        "package p
type ⟦pourer⟧Pourer interface { ⟦abstract⟧Pour(n int); Stop() }
type Jug struct{}
func (*Jug) ⟦jug⟧Pour(n int) {}
func (*Jug) Stop() {}
type Rain struct{}
func (Rain) Pour(n int) {}
func serve(p Pourer) { p.⟨abstract⟩Pour(1) }
func spill(j Jug, r Rain) { j.Pour(2); r.Pour(3) }
",
    )]);
    let relatives = marked.fields(&["hierarchy", marked.at("pourer")], &["role", "name"]);
    assert_eq!(relatives, ["root Pourer", "derived Jug"]);
    let callers = marked.fields(&["callers", marked.at("jug")], &["name", "through"]);
    assert_eq!(callers, ["spill null", "serve p.Pourer.Pour"]);
}
