//! Rewrites an exhibit's text so that it is in a given gallery.

use toml_edit::{DocumentMut, InlineTable, Item, TableLike};

use crate::{Exhibit, Kind, Node, names};

pub fn text_of(exhibit: &Exhibit, broker: &str, key: &str) -> String {
    let mut file: DocumentMut = exhibit.document.text().parse().expect("it has been read before");
    let device = InlineTable::from_iter([("kind", "ethernet"), ("broker", broker), ("key", key)]);
    let joins = |node: &&Node| node.name == exhibit.main_node().name || node.network().is_some();
    for node in exhibit.nodes.iter().filter(joins) {
        let path = ["nodes", &node.name, "devices", &ethernet_name(node)];
        *path.into_iter().fold(file.as_item_mut(), child) = device.clone().into();
    }
    file.to_string()
}

/// That of the node's own device, or else one that is free.
fn ethernet_name(node: &Node) -> String {
    let own = node.devices.iter().find(|device| matches!(device.kind, Kind::Ethernet(_)));
    let mut name = own.map_or("net".into(), |device| device.name.clone());
    while own.is_none() && node.device(&name).is_some() {
        name.push('_');
    }
    name
}

/// The value of a key in any letter case. It is made if it is missing.
fn child<'a>(table: &'a mut Item, name: &str) -> &'a mut Item {
    let keys = table.as_table_like().into_iter().flat_map(TableLike::iter);
    let written = keys.map(|(key, _)| key.to_owned()).find(|key| names::normal(key) == name);
    &mut table[written.as_deref().unwrap_or(name)]
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29";

    /// The names of the networked nodes' devices.
    fn joined(exhibit: &Exhibit) -> Vec<String> {
        let text = text_of(exhibit, "10.0.2.2:4000", KEY);
        let exhibit = Exhibit::parse("joined", &text).unwrap_or_else(|it| panic!("{it:?}\n{text}"));
        let mut devices = Vec::new();
        for node in &exhibit.nodes {
            let Some(network) = node.network() else { continue };
            assert_eq!((network.broker.as_str(), network.broker_port), ("10.0.2.2", 4000));
            assert_eq!((network.key[0], network.address), (0x3b, [0; 4]));
            assert_eq!(network.username.as_str(), "");
            devices.extend(node.devices.iter().map(|it| format!("{}/{}", node.name, it.name)));
        }
        devices
    }

    #[test]
    fn built_in_exhibits_can_join_and_their_devices_keep_their_order() {
        for name in [
            "arcade",
            "balloons",
            "bubble-trouble",
            "crazyball",
            "helm",
            "reaction-wall",
            "smacman",
        ] {
            let exhibit = Exhibit::load(name).unwrap();
            let names = exhibit.main_node().devices.iter().map(|it| it.name.as_str());
            let wanted: Vec<_> = names.chain(["net"]).map(|it| format!("main/{it}")).collect();
            assert_eq!(joined(&exhibit), wanted);
        }
    }

    #[test]
    fn a_file_joins_however_it_is_written() {
        let own = "kind = 'ethernet'\nbroker = '10.1.1.1'\naddress = '10.1.1.2/24'\nusername = 'u'";
        let cases: [(&str, &[&str]); 6] = [
            ("[nodes.booth]", &["booth/net"]),
            (
                "[Nodes.Main.Devices]\r\nNet = { kind = 'button', pin = 'PF0' }",
                &["main/net", "main/net_"],
            ),
            (
                "nodes = { main = { devices = { a = { kind = 'button', pin = 'PF0' } } } }",
                &["main/a", "main/net"],
            ),
            ("nodes.main.devices.lan.kind = 'ethernet'", &["main/lan"]),
            (&format!("[nodes.main.devices.LAN]\n{own}"), &["main/lan"]),
            (
                &format!("[nodes.main]\n[nodes.pad]\n[nodes.sign.devices.lan]\n{own}"),
                &["main/net", "sign/lan"],
            ),
        ];
        for (text, wanted) in cases {
            assert_eq!(joined(&Exhibit::parse("test", text).unwrap()), wanted, "{text}");
        }
    }
}
