//! Definitions in the languages that are resolved without types.

use super::resolves;

#[test]
fn ruby_methods_keep_their_suffixes_and_need_no_brackets() {
    let marked = resolves(&[(
        "jar.rb",
        "class Jar
  def ⟦plain⟧seal
  end
  def ⟦bang⟧seal!
    ⟨plain⟩seal
  end
  def ship
    ⟨bang⟩seal!
  end
end
",
    )]);
    assert_eq!(marked.fields(&["callers", marked.at("plain")], &["name"]), ["seal!"]);
    assert_eq!(marked.fields(&["callers", marked.at("bang")], &["name"]), ["ship"]);
}

#[test]
fn php_functions_ignore_case() {
    let marked = resolves(&[(
        "a.php",
        "<?php\nfunction ⟦f⟧boilEgg() {}\nfunction meal() { ⟨f⟩BOILEGG(); }\n",
    )]);
    assert_eq!(marked.fields(&["callers", marked.at("f")], &["name"]), ["meal"]);
}

#[test]
fn a_shell_function_may_have_colons() {
    let marked = resolves(&[(
        "a.sh",
        "⟦f⟧tap::open() { :; }\nopen() { :; }\nfill() {\n  ⟨f⟩tap::open\n}\n",
    )]);
    assert_eq!(marked.fields(&["callers", marked.at("f")], &["name"]), ["fill"]);
}

#[test]
fn requires_ctags_fortran_ignores_case() {
    crate::Tree::indexed(&[("a", "")]).require_ctags();
    resolves(&[
        ("a.f90", "subroutine ⟦tank⟧MixTank()\nend subroutine\n"),
        ("b.f90", "program p\ncall ⟨tank⟩MIXTANK()\nend program\n"),
    ]);
}
