//! A forge behind a cluster, whose fronts share sessions and tokens.

use super::super::Cookies;
use super::*;
use crate::cluster::Cluster;

#[test]
fn requires_nats_any_front_serves_any_user_and_takes_webhooks() {
    let forge = StandIn::start("github");
    let tree = forge.mirror("poll = '1s'", true);
    let cluster = Cluster::beside(&tree);
    assert_eq!(cluster.run("indexer", "cluster init --shards 2").0, 0);
    let _indexer = cluster.start("indexer", "indexer", "../site.toml");
    let _searcher = cluster.start("searcher", "searcher", "--pool main");
    // Only an indexer has the token that reads the forge.
    std::fs::create_dir(tree.beside("front")).unwrap();
    for name in ["site.toml", "hook", "client"] {
        std::fs::copy(tree.beside(name), tree.beside("front").join(name)).unwrap();
    }
    let [first, second] =
        [(); 2].map(|()| cluster.start_front(&["--config", "../front/site.toml"]));
    first.comes_to_show(ADMIN, "acme/open acme/vault");
    let (code, refusal) = cluster.run("front", "serve --role front --listen 127.0.0.1:0");
    assert!(code == 2 && refusal.contains("has had access rules"), "{refusal}");

    let mut cookies = Cookies::default();
    let begun = cookies.keep(first.get("/auth/sign-in"));
    let state = begun.header("location").split("state=").nth(1).unwrap().split('&').next().unwrap();
    let back = format!("/auth/callback?code=1&state={state}");
    let ended = cookies.keep(second.get_with(&back, &[("cookie", &cookies.header())]));
    assert_eq!(ended.status, 303, "{}", second.log());
    let cookies = cookies.header();
    let session = ("cookie", &cookies[..]);
    let bearer = first.make_token(&cookies);
    let token = ("authorization", &bearer[..]);
    for front in [&first, &second] {
        front.comes_to_show(session, "acme/open");
        front.comes_to_show(token, "acme/open");
        assert_eq!(front.finds(token, "crown"), [""; 0]);
    }

    forge.push(1, "new.c", "int heron;\n");
    assert_eq!(forge.deliver(&first, "wrong", 1), 403);
    assert_eq!(forge.deliver(&first, WEBHOOK_SECRET, 1), 202);
    eventually("the push is served", || second.finds(token, "heron") == ["/acme/open/new.c"]);
    let blame = second.get_with("/api/srcdex/v1/blame?path=/acme/open/new.c", &[token]);
    assert!(blame.text.contains("Polish the crown"), "{}", blame.text);
    forge.add(Repository { id: 3, name: "acme/new", ..Repository::default() }, "a.c", "");
    second.comes_to_show(ADMIN, "acme/new acme/open acme/vault");

    second.send("POST", "/account", &[session], "revoke=ann/laptop");
    second.send("POST", "/auth/sign-out", &[session], "");
    eventually("the other front knows", || {
        [token, session].iter().all(|&who| first.projects(&[who]).status == 401)
    });
    let (code, created) =
        cluster.run("front", "token create deploy --admin --config ../front/site.toml");
    assert_eq!(code, 0, "{created}");
    let bearer = format!("Bearer {}", created.lines().next().unwrap());
    first.comes_to_show(("authorization", &bearer), "acme/new acme/open acme/vault");
}
