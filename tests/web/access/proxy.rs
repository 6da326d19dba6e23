//! Sign-in by a proxy's headers.

use super::{ANN, PROXY, rule, three_projects};

#[test]
fn only_the_named_proxy_is_believed() {
    let rules = rule("'a'", "users = ['ann']") + &rule("'b'", "groups = ['crew']");
    let from = |addresses: &str| PROXY.replace("'127.0.0.1'", addresses) + &rules;
    let server = three_projects().serve_ruled(&from("'::1', '127.0.0.0/30'"), &[]);
    assert_eq!(server.sees(&[ANN]), "a");
    assert_eq!(server.sees(&[ANN, ("authorization", "Bearer of-the-proxy")]), "a");
    for headers in [&[("x-user", " ")][..], &[("x-groups", "crew")], &[("x_user", "ann")]] {
        server.projects(headers).fails_with(401, "come through the proxy");
    }
    server.projects(&[ANN, ("x-user", "bob")]).fails_with(401, "`x-user` came twice");
    let groups = [ANN, ("x-groups", "crew"), ("x-groups", "cooks")];
    server.projects(&groups).fails_with(401, "`x-groups` came twice");

    server.tree.configure(&from("'127.0.0.2'"));
    let relayed = [ANN, ("x-forwarded-for", "127.0.0.2"), ("forwarded", "for=127.0.0.2")];
    server.projects(&relayed).fails_with(401, "127.0.0.1 is not it");

    server.tree.configure(&rules);
    server.projects(&[ANN]).fails_with(401, "this needs a token");
}

#[test]
fn groups_are_split_as_the_proxy_joins_them() {
    let rules = rule("'b'", "groups = ['crew']");
    let server = three_projects().serve_ruled(&format!("{PROXY}{rules}"), &[]);
    assert_eq!(server.sees(&[ANN, ("x-groups", "cooks|crew")]), "");
    server.tree.configure(&format!("{PROXY}groups_separator = ';'\n{rules}"));
    assert_eq!(server.sees(&[ANN, ("x-groups", "cooks;crew")]), "b");
    server.tree.configure(&(PROXY.replace("X-Groups", "X-authentik-groups") + &rules));
    assert_eq!(server.sees(&[ANN, ("x-authentik-groups", "cooks|crew")]), "b");
}
