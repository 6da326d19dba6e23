//! Whether a request on loopback is from the user who started the server.

use std::net::SocketAddr;

use crate::Result;

/// How the server distinguishes the user who started it from the machine's other users.
pub enum Owner {
    /// The kernel reports which user owns a connection.
    ByConnection,
    /// They know this secret, which is in the link that the server prints.
    BySecret(String),
}

impl Owner {
    /// By connection if the kernel reports the owner of the listener on `address`, else by secret.
    pub fn detect(address: SocketAddr) -> Result<Owner> {
        if sockets::can_identify_users(address) {
            Ok(Owner::ByConnection)
        } else {
            Owner::by_secret()
        }
    }

    /// With a new secret.
    pub fn by_secret() -> Result<Owner> {
        crate::secret().map(Owner::BySecret)
    }

    /// Whether the other end of a connection is that user's, or root's.
    pub fn holds_connection(&self, client: SocketAddr, server: SocketAddr) -> bool {
        matches!(self, Owner::ByConnection) && sockets::belongs_to_user_or_root(client, server)
    }

    /// Whether `text` is the secret.
    pub fn has_secret(&self, text: &str) -> bool {
        // These hashes compare in constant time.
        let hash = |text: &str| blake3::hash(text.as_bytes());
        matches!(self, Owner::BySecret(secret) if hash(secret) == hash(text))
    }
}

/// Asks the kernel for one socket, as sock_diag(7) describes. `/proc/net/tcp` says the same, but
/// takes milliseconds and may leave lines out while sockets come and go.
#[cfg(target_os = "linux")]
mod sockets {
    use std::net::{IpAddr, SocketAddr};

    use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

    const SOCK_DIAG_BY_FAMILY: u16 = 20;
    const NLM_F_REQUEST: u16 = 1;
    const IPPROTO_TCP: u8 = 6;
    const TCP_LISTEN: u8 = 10;
    const REQUEST_BYTES: u32 = 72;
    /// Where the fields of `inet_diag_msg` are in a reply, which starts with a header of 16 bytes.
    const STATE_OFFSET: usize = 17;
    const USER_OFFSET: usize = 80;
    const INODE_OFFSET: usize = 84;

    struct Socket {
        user: u32,
        is_listening: bool,
    }

    pub fn can_identify_users(listener: SocketAddr) -> bool {
        let user = rustix::process::geteuid().as_raw();
        find(listener, SocketAddr::new(listener.ip(), 0)).is_some_and(|socket| socket.user == user)
    }

    pub fn belongs_to_user_or_root(client: SocketAddr, server: SocketAddr) -> bool {
        let users = [0, rustix::process::geteuid().as_raw()];
        // For a connection that is gone, the kernel answers with a listener on the same port.
        find(client, server)
            .is_some_and(|socket| !socket.is_listening && users.contains(&socket.user))
    }

    fn find(local: SocketAddr, remote: SocketAddr) -> Option<Socket> {
        let protocol = Some(net::netlink::SOCK_DIAG);
        let flags = SocketFlags::CLOEXEC;
        let kernel =
            net::socket_with(AddressFamily::NETLINK, SocketType::DGRAM, flags, protocol).ok()?;
        net::send(&kernel, &request(local, remote), SendFlags::empty()).ok()?;
        // The kernel has queued its reply by the time that the request is sent.
        let mut buffer = [0; 512];
        let (length, _) = net::recv(&kernel, &mut buffer, RecvFlags::DONTWAIT).ok()?;
        let reply = buffer.get(..length)?;
        if reply.get(4..6)? != SOCK_DIAG_BY_FAMILY.to_ne_bytes() {
            return None;
        }
        let number = |offset: usize| Some(u32::from_ne_bytes(*reply.get(offset..)?.first_chunk()?));
        // A socket that its process has closed has no inode, and shows as root's.
        if number(INODE_OFFSET)? == 0 {
            return None;
        }
        Some(Socket { user: number(USER_OFFSET)?, is_listening: reply[STATE_OFFSET] == TCP_LISTEN })
    }

    /// An `nlmsghdr`, and an `inet_diag_req_v2`.
    fn request(local: SocketAddr, remote: SocketAddr) -> Vec<u8> {
        let family = if local.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
        let sequence_and_port = [0; 8];
        let every_state = [0xff; 4];
        let any_interface = [0; 4];
        let no_cookie = [0xff; 8];
        let fields: [&[u8]; 12] = [
            &REQUEST_BYTES.to_ne_bytes(),
            &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
            &NLM_F_REQUEST.to_ne_bytes(),
            &sequence_and_port,
            &[family.as_raw() as u8, IPPROTO_TCP, 0, 0],
            &every_state,
            &local.port().to_be_bytes(),
            &remote.port().to_be_bytes(),
            &padded(local.ip()),
            &padded(remote.ip()),
            &any_interface,
            &no_cookie,
        ];
        fields.concat()
    }

    fn padded(address: IpAddr) -> [u8; 16] {
        match address {
            IpAddr::V4(address) => (u128::from(address.to_bits()) << 96).to_be_bytes(),
            IpAddr::V6(address) => address.octets(),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod sockets {
    use std::net::SocketAddr;

    pub fn can_identify_users(_listener: SocketAddr) -> bool {
        false
    }

    pub fn belongs_to_user_or_root(_client: SocketAddr, _server: SocketAddr) -> bool {
        false
    }
}
