//! The router's DNS server, which knows only its own name and asks nobody.

use super::ROUTER;

pub const PORT: u16 = 53;
/// `host.tockade.test`, as DNS spells it. No real name ends in `.test`.
const ROUTER_NAME: &[u8] = b"\x04host\x07tockade\x04test\0";

const HEADER_BYTES: usize = 12;
const MAX_NAME_BYTES: usize = 255;
/// A response, with authority, to a query that wanted recursion.
const FLAGS: u8 = 0x85;
const NO_ERROR: u8 = 0;
const NO_SUCH_NAME: u8 = 3;
/// Type A, of class IN.
const ADDRESS: [u8; 4] = [0, 1, 0, 1];
const TIME_TO_LIVE_S: u32 = 60;

/// The response to a query, if it is one.
pub fn answer(query: &[u8]) -> Option<Vec<u8>> {
    let (&[id @ .., ..8, _, 0, 1, _, _, _, _, _, _], rest) =
        query.split_first_chunk::<HEADER_BYTES>()?
    else {
        return None;
    };
    let name_len = rest.iter().take(MAX_NAME_BYTES).position(|&byte| byte == 0)? + 1;
    let question = rest.get(..name_len + ADDRESS.len())?;
    let (name, wanted) = question.split_at(name_len);
    let is_known = name.eq_ignore_ascii_case(ROUTER_NAME);
    let has_answer = is_known && wanted == ADDRESS;

    let code = if is_known { NO_ERROR } else { NO_SUCH_NAME };
    let counts = [0, 1, 0, has_answer.into(), 0, 0, 0, 0];
    let mut response = [&id[..], &[FLAGS, code], &counts, question].concat();
    if has_answer {
        response
            .extend([question, &TIME_TO_LIVE_S.to_be_bytes(), &[0, 4], &ROUTER.octets()].concat());
    }
    Some(response)
}
