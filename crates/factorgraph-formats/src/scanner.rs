//! The words, strings and numbers that the text formats share.

use std::borrow::Cow;

use crate::error::{Fault, cite};

/// How a format writes comments.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comments {
    /// `// ...` and `/* ... */`
    Slashes,
    /// From this byte to the end of the line.
    Line(u8),
    None,
}

/// Bytes that end a word. All are ASCII, so a word is cut at a character boundary.
const ENDS_WORD: [bool; 256] = {
    let punctuation = b" \t\r\n\x0c,;|(){}[]\"";
    let mut table = [false; 256];
    let mut index = 0;
    while index < punctuation.len() {
        table[punctuation[index] as usize] = true;
        index += 1;
    }
    table
};

/// A cursor that always rests on the start of a token. Commas count as white space.
#[derive(Clone)]
pub(crate) struct Scanner<'t> {
    text: &'t str,
    at: usize,
    comments: Comments,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, comments: Comments) -> Self {
        let mut scanner = Self { text, at: 0, comments };
        scanner.advance(0);
        scanner
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Moves over `length` bytes and whatever blank follows them.
    #[inline]
    pub fn advance(&mut self, length: usize) {
        self.at += length;
        while let Some(byte) = self.peek() {
            match byte {
                b' ' | b',' | b'\n' | b'\t' | b'\r' | b'\x0c' => self.at += 1,
                b'/' | b'%' | b'#' if self.comment_starts(self.at) => self.skip_comment(),
                _ => return,
            }
        }
    }

    #[inline]
    fn comment_starts(&self, at: usize) -> bool {
        match (self.comments, &self.text.as_bytes()[at..]) {
            (Comments::Slashes, [b'/', b'/' | b'*', ..]) => true,
            (Comments::Line(marker), [first, ..]) => marker == *first,
            _ => false,
        }
    }

    fn skip_comment(&mut self) {
        let rest = self.rest();
        let length = match rest.strip_prefix("/*") {
            Some(body) => body.find("*/").map(|end| end + 4),
            None => rest.bytes().position(|byte| byte == b'\n' || byte == b'\r'),
        };
        self.at += length.unwrap_or(rest.len());
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == Some(punctuation);
        if found {
            self.advance(1);
        }
        found
    }

    pub fn expect(&mut self, punctuation: u8) -> Result<(), Fault> {
        if self.eat(punctuation) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{}`", punctuation as char)))
        }
    }

    #[inline]
    fn ends_word(&self, at: usize) -> bool {
        self.text.as_bytes().get(at).is_none_or(|&byte| ENDS_WORD[byte as usize] || self.comment_starts(at))
    }

    /// The unquoted word at the cursor; empty at punctuation.
    pub fn peek_word(&self) -> &'t str {
        let mut end = self.at;
        while !self.ends_word(end) {
            end += 1;
        }
        &self.text[self.at..end]
    }

    /// Takes a keyword in any letter case.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.rest().get(..keyword.len());
        let found = start.is_some_and(|word| word.eq_ignore_ascii_case(keyword))
            && self.ends_word(self.at + keyword.len());
        if found {
            self.advance(keyword.len());
        }
        found
    }

    /// A word or a quoted string.
    #[inline]
    pub fn name(&mut self, expected: &str) -> Result<Cow<'t, str>, Fault> {
        if self.peek() == Some(b'"') {
            return self.string();
        }
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.unexpected(expected));
        }
        self.advance(word.len());
        Ok(Cow::Borrowed(word))
    }

    fn string(&mut self) -> Result<Cow<'t, str>, Fault> {
        let body = &self.rest()[1..];
        let mut escaped = false;
        let closes = |byte: u8| {
            let closes = byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        };
        let length = body.bytes().position(closes);
        let length = length.ok_or_else(|| Fault::new(self.at, "a quotation mark is never closed"))?;
        self.advance(length + 2);
        Ok(unescape(&body[..length]))
    }

    /// Skips one word, string or mark of punctuation.
    pub fn skip_token(&mut self, expected: &str) -> Result<(), Fault> {
        match self.peek() {
            Some(byte) if byte != b'"' && ENDS_WORD[byte as usize] => self.advance(1),
            _ => drop(self.name(expected)?),
        }
        Ok(())
    }

    /// A table entry: finite and not negative.
    #[inline]
    pub fn value(&mut self) -> Result<f64, Fault> {
        match fast_float2::parse_partial::<f64, _>(&self.text.as_bytes()[self.at..]) {
            Ok((value, length))
                if self.ends_word(self.at + length) && (0.0..f64::INFINITY).contains(&value) =>
            {
                self.advance(length);
                Ok(value.abs())
            }
            _ => Err(self.unexpected("a finite number, 0 or more")),
        }
    }

    /// A count or an index.
    pub fn integer(&mut self, expected: &str) -> Result<usize, Fault> {
        let word = self.peek_word();
        let integer = word.parse().map_err(|_| self.unexpected(expected))?;
        self.advance(word.len());
        Ok(integer)
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> Fault {
        let found = match (self.peek(), self.peek_word()) {
            (None, _) => "the end of the file".to_owned(),
            (Some(punctuation), "") => format!("`{}`", punctuation as char),
            (_, word) => cite(word),
        };
        Fault::new(self.at, format!("expected {expected}, found {found}"))
    }
}

fn unescape(raw: &str) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return Cow::Borrowed(raw);
    }
    let mut text = String::with_capacity(raw.len());
    let mut characters = raw.chars();
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => text.push(character),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some(literal @ ('"' | '\\')) => text.push(literal),
            Some(other) => text.extend(['\\', other]),
        }
    }
    Cow::Owned(text)
}
