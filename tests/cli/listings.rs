//! The "Lines Matching" listing.

use crate::Tree;

const POT: &str = "\
class Pot {
  int heat;
  void warm(int heat);
  void boil(Stove &stove,
            int heat) const {
    stove.set(heat); // more heat
  }
};
";

#[test]
fn rows_have_their_scope_and_tag() {
    let tree = Tree::indexed(&[("pot.cpp", POT)]);
    assert_eq!(
        tree.out(&["lines", "Heat", "pot.cpp"]),
        "Lines Matching full:heat\n\n\
         2   int heat;  member in Pot\n\
         3   void warm(int heat);\n\
         5             int heat) const {  in boil()  argument\n\
         6     stove.set(heat); // more heat  in boil()\n"
    );
    assert_eq!(
        tree.out(&["lines", "--plain", "defs:stove", "pot.cpp"]),
        "Lines Matching defs:stove\n\n4   void boil(Stove &stove,\n6     stove.set(heat); // more heat\n"
    );
    let nothing = tree.run(&["lines", "cold", "pot.cpp"]);
    assert_eq!((nothing.status, &*nothing.out), (1, "Lines Matching full:cold\n\n"));
}

#[test]
fn a_scope_and_a_comment_reach_far_into_a_long_function() {
    let source = format!(
        "void huge(void) {{\n{}  /*\n{}   tail */ tail();\n}}\n",
        "  step();\n".repeat(9000),
        "  words\n".repeat(9000)
    );
    let tree = Tree::indexed(&[("a.c", source)]);
    assert_eq!(
        tree.out(&["lines", "refs:tail", "a.c"]),
        "Lines Matching refs:tail\n\n18003    tail */ tail();  in huge()\n"
    );
    tree.check(&[("refs:words", "")]);
}

#[test]
fn a_line_of_four_megabytes_is_cut_around_its_match() {
    let line = format!("{} needle_mid {}", "x".repeat(2 << 20), "y".repeat(2 << 20));
    let tree = Tree::indexed(&[("long", &line)]);
    let row = format!("1 …{} needle_mid {}…", "x".repeat(70), "y".repeat(16));
    assert_eq!(
        tree.out(&["lines", "needle_mid", "long"]),
        format!("Lines Matching full:needle_mid\n\n{row}\n")
    );
    assert!(tree.out(&["grep", "x needle_mid y", "long"]) == line + "\n");
}

#[test]
fn a_file_that_cannot_be_listed_says_why() {
    let tree = Tree::indexed(&[("dir/a.bin", "\0")]);
    tree.write("new.c", "int x;");
    tree.run(&["lines", "x", "dir/a.bin"]).fails_with("not indexed: binary");
    tree.run(&["lines", "x", "dir"]).fails_with("is a folder");
    tree.run(&["lines", "x", "new.c"]).fails_with("run `srcdex index`");
    tree.run(&["lines", "x", "gone.c"]).fails_with("no such file");
}
