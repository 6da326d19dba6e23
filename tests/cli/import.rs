//! `import-opengrok`

use serde_json::json;

use crate::Tree;

const SITE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<java version="17" class="java.beans.XMLDecoder">
 <object class="org.opengrok.indexer.configuration.Configuration" id="Configuration0">
  <void property="authenticationTokens"><void method="add"><string>placeholder-token</string></void></void>
  <void property="bugPage"><string>https://bugs.example.org/show?a=1&amp;id=</string></void>
  <void property="bugPattern"><string>BUG-(\d+)</string></void>
  <void property="groups">
   <void method="add">
    <object class="org.opengrok.indexer.configuration.Group" id="Group0">
     <void property="name"><string>drinks</string></void>
     <void property="pattern"><string>(?!x).*</string></void>
     <void method="addGroup">
      <object class="org.opengrok.indexer.configuration.Group">
       <void property="name"><string>hot: "all"</string></void>
       <void property="pattern"><string>t.*</string></void>
      </object>
     </void>
    </object>
   </void>
  </void>
  <void property="ignoredNames">
   <void property="ignoredDirs"><void property="items">
    <void method="add"><string>.git</string></void><void method="add"><string>out</string></void>
   </void></void>
   <void property="ignoredFiles"><void property="items"><void method="add"><string>*.log</string></void></void></void>
  </void>
  <void property="pluginStack">
   <void method="add"><object class="org.opengrok.indexer.authorization.AuthorizationPlugin"/></void>
  </void>
  <void property="projects">
   <object class="java.util.concurrent.ConcurrentHashMap">
    <void method="put"><string>tea</string>
     <object class="org.opengrok.indexer.configuration.Project">
      <void property="name"><string>tea</string></void>
      <void property="path"><string>/leaves</string></void>
      <void property="tabSize"><int>4</int></void>
     </object>
    </void>
    <void method="put"><string>soup</string>
     <object class="org.opengrok.indexer.configuration.Project">
      <void property="historyEnabled"><boolean>false</boolean></void>
      <void property="name"><string>soup</string></void>
      <void property="path"><string>/soup</string></void>
     </object>
    </void>
   </object>
  </void>
  <void property="sourceRoot"><string>ROOT/</string></void>
 </object>
</java>
"#;

#[test]
fn a_site_becomes_a_file_of_projects_that_indexes() {
    let tree = Tree::new(
        &["leaves/a.c", "leaves/x/out/b.c", "leaves/c.log", "soup/out"].map(|path| (path, "pot")),
    );
    let xml = SITE.replace("ROOT", tree.root.to_str().unwrap());
    tree.write("site.xml", format!("\u{feff}{}", xml.replace('\n', "\r\n")));
    let run = tree.run(&["import-opengrok", "site.xml"]);
    for left_out in [
        "authenticationTokens: make",
        "RESTRICTS ACCESS",
        "tabSize, in 1",
        "pattern of group drinks",
        "becomes hot- -all-",
    ] {
        run.says(left_out);
    }
    assert!(!format!("{run:?}").contains("placeholder-token"));
    assert!(run.out.contains(r#"url = "https://bugs.example.org/show?a=1&id=$1""#), "{}", run.out);

    tree.write("all.toml", run.out);
    assert_eq!(tree.run(&["index", "all.toml"]).status, 0);
    let found = |query| {
        tree.run(&["search", "-l", "--json", "--sort", "fullpath", query])
            .json()
            .iter()
            .map(|hit| hit["project"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(found("pot"), [json!("soup"), json!("tea")]);
    assert_eq!(found("pot group:drinks"), [json!("tea")]);
    assert_eq!(tree.out(&["status"]).matches("history: off").count(), 1);
}

#[test]
fn another_file_is_refused_with_the_cause() {
    let tree = Tree::new(&[
        ("cut.xml", &SITE[..400]),
        ("web.xml", "<web-app/>"),
        ("read-only.xml", &SITE.replace("sourceRoot", "x")),
    ]);
    for (file, cause) in [
        ("cut.xml", "not XML"),
        ("web.xml", "no Configuration"),
        ("read-only.xml", "no sourceRoot"),
        ("none", "none"),
    ] {
        let run = tree.run(&["import-opengrok", file]);
        run.fails_with(cause);
        assert_eq!(run.out, "");
    }
}
