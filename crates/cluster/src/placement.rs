//! Giving projects to shards.

use std::collections::BTreeMap;

use srcdex_service::sharded::ShardId;

/// Checks the name of a pool, which is a part of subjects.
pub fn pool_name(text: &str) -> Result<String, String> {
    let is_plain = (1..=64).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_plain
        .then(|| text.to_owned())
        .ok_or_else(|| "a pool's name has only letters, digits, - and _".to_owned())
}

/// Projects that must share a shard.
pub struct Group {
    pub names: Vec<String>,
    pub bytes: u64,
}

/// Adds `groups` to `homes`. One goes where a member of it is already, or else to the shard with the
/// smallest of `loads`. The largest are placed first.
pub fn place(
    mut groups: Vec<Group>,
    mut loads: BTreeMap<ShardId, u64>,
    homes: &mut BTreeMap<String, ShardId>,
) {
    groups.sort_by_key(|group| std::cmp::Reverse(group.bytes));
    for Group { names, bytes } in groups {
        let present = names.iter().find_map(|name| homes.get(name).copied());
        let lightest = || {
            let (&shard, load) = loads.iter_mut().min_by_key(|(_, load)| **load)?;
            *load += bytes.max(1);
            Some(shard)
        };
        if let Some(shard) = present.or_else(lightest) {
            homes.extend(names.into_iter().map(|name| (name, shard)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_stay_together_and_fill_the_lightest_shard() {
        let group = |names: &str, bytes| Group {
            names: names.split(' ').map(String::from).collect(),
            bytes,
        };
        let mut homes = BTreeMap::from([("old".to_owned(), 0)]);
        let groups = vec![group("small", 1), group("fork old", 5), group("large twin", 20)];
        place(groups, BTreeMap::from([(0, 10), (1, 0)]), &mut homes);
        let listed = Vec::from_iter(homes.iter().map(|(name, shard)| format!("{name} {shard}")));
        assert_eq!(listed, ["fork 0", "large 1", "old 0", "small 0", "twin 1"]);
    }
}
