//! Pictures. All geometry is worked out here, so the page's script only swaps recorded paths.

pub(crate) mod convergence;
pub(crate) mod graph;
pub(crate) mod plot;
pub(crate) mod projection;

use std::fmt::{self, Display, Write};

/// Colours and strokes, shared by the page and by pictures that stand alone.
pub(crate) const STYLE: &str = include_str!("pictures.css");

/// Text for an element or a quoted attribute, in HTML or XML.
pub(crate) fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", character as u32),
            _ => f.write_char(character),
        })
    })
}

/// The elements of an SVG picture, and the area that they fill.
pub(crate) struct Picture {
    pub description: String,
    pub corner: [f64; 2],
    pub size: [f64; 2],
    pub body: String,
}

impl Picture {
    fn svg(&self, attributes: &str, prelude: &str) -> String {
        let Self { description, corner: [x, y], size: [width, height], body } = self;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" viewBox=\"{x:.0} {y:.0} {width:.0} {height:.0}\" \
             width=\"{width:.0}\" height=\"{height:.0}\" role=\"img\" aria-label=\"{}\"{attributes}>\n{prelude}{body}</svg>\n",
            escaped(description)
        )
    }

    /// For a page that has [`STYLE`].
    pub fn inline(&self) -> String {
        self.svg("", "")
    }

    /// A file of its own.
    pub fn standalone(&self) -> String {
        self.svg(" style=\"background: var(--card)\"", &format!("<style>\n{STYLE}</style>\n"))
    }
}
