//! The lists of projects, when there are many.

use crate::harness::Tree;

#[test]
fn a_long_list_of_projects_is_paged_and_filtered() {
    let tree = Tree::new(&[("zebra/a.c", "int shared;\n")]);
    (0..230).for_each(|number| tree.write(format!("p{number:03}/a.c"), "int shared;\n"));
    let server = tree.serve(&["--projects"]);
    let names = |address: &str| server.page(address).texts("table.listing a");
    assert_eq!(names("/").len(), 200);
    assert_eq!(names("/?start=200").last().unwrap(), "zebra");
    assert_eq!(names("/?filter=ZEB"), ["zebra"]);
    assert!(names("/?filter=absent").is_empty());

    let cards = |address: &str| server.page(address).texts("article.card h2");
    assert_eq!(cards("/status.jsp").len(), 50);
    assert_eq!(cards("/status.jsp?filter=p22").len(), 10);
    assert!(cards("/status.jsp?filter=absent").is_empty());

    // A chosen project stays chosen, though it is not among the first.
    let options =
        server.page("/search?full=shared&project=zebra&xrd=1").texts("select#project option");
    assert_eq!((options.len(), &options[200][..]), (201, "zebra"));
}
