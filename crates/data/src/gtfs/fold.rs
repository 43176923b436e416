//! Names as the search index holds them.

use deunicode::deunicode_char;

/// In lower case, with Latin letters in ASCII: `ß` is `ss`, and `ø` is `o`.
/// Other scripts stay, since different words in them would get one spelling.
pub fn fold(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for letter in name.chars().flat_map(char::to_lowercase) {
        let is_latin = matches!(letter, '\u{c0}'..='\u{2af}' | '\u{1e00}'..='\u{1eff}');
        let plain = if is_latin && letter.is_alphabetic() { deunicode_char(letter) } else { None };
        match plain.filter(|plain| plain.bytes().all(|byte| byte.is_ascii_alphabetic())) {
            Some(plain) => folded.push_str(plain),
            None => folded.push(letter),
        }
    }
    folded
}
