//! xlsx and ods files, written here from their parts.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use crate::forms::CLEAN;
use crate::{matches, matches_with, options, refusal};

pub type Parts = Vec<(String, String)>;

pub fn archive(parts: &[(String, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Sheets given as simple CSV. Numbers and the dates of March 2024 become typed cells.
pub fn xlsx(sheets: &[(&str, &str)]) -> Parts {
    let relation = |id: usize, kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="r{id}" Type="{kind}" Target="{target}"/>"#)
    };
    let (mut parts, mut listed, mut relations) = (Parts::new(), String::new(), String::new());
    for (id, (name, csv)) in (1..).zip(sheets) {
        let mut xml = String::new();
        for (row, line) in (1..).zip(csv.lines()) {
            xml += &format!(r#"<row r="{row}">"#);
            for (column, cell) in ('B'..).zip(line.split(',')).filter(|(_, cell)| !cell.is_empty()) {
                let content = match cell.strip_prefix("2024-03-") {
                    Some(day) => format!(r#"s="1"><v>{}</v>"#, 45351 + day.parse::<u32>().unwrap()),
                    None if cell.parse::<f64>().is_ok() => format!("><v>{cell}</v>"),
                    None => format!(r#"t="inlineStr"><is><t>{cell}</t></is>"#),
                };
                xml += &format!(r#"<c r="{column}{row}" {content}</c>"#);
            }
            xml += "</row>";
        }
        parts.push((
            format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData>{xml}</sheetData></worksheet>"),
        ));
        listed += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        relations += &relation(id, "worksheet", &format!("worksheets/{id}.xml"));
    }
    let root = relation(1, "officeDocument", "xl/workbook.xml");
    parts.extend(
        [
            ("[Content_Types].xml", "<Types/>".to_owned()),
            ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
            ("xl/workbook.xml", format!("<workbook><sheets>{listed}</sheets></workbook>")),
            ("xl/_rels/workbook.xml.rels", format!("<Relationships>{relations}</Relationships>")),
            (
                "xl/styles.xml",
                r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#
                    .to_owned(),
            ),
        ]
        .map(|(name, content)| (name.to_owned(), content)),
    );
    parts
}

/// One sheet given as simple CSV, followed by `more` rows of XML.
pub fn ods(csv: &str, more: &str) -> Parts {
    let cell = |cell: &str| match cell {
        _ if cell.starts_with("2024-") => {
            format!(r#"<table:table-cell office:value-type="date" office:date-value="{cell}"/>"#)
        }
        _ if cell.parse::<f64>().is_ok() => {
            format!(r#"<table:table-cell office:value-type="float" office:value="{cell}"/>"#)
        }
        _ => format!(
            r#"<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>"#
        ),
    };
    let row = |line: &str| {
        format!("<table:table-row>{}</table:table-row>", line.split(',').map(cell).collect::<String>())
    };
    let rows: String = csv.lines().map(row).collect();
    let table = format!(r#"<table:table table:name="Results">{rows}{more}</table:table>"#);
    vec![
        ("mimetype".into(), "application/vnd.oasis.opendocument.spreadsheet".into()),
        ("META-INF/manifest.xml".into(), "<manifest:manifest/>".into()),
        ("content.xml".into(), format!("<office:document-content>{table}</office:document-content>")),
    ]
}

fn repeated_ods_row(rows: u32, columns: u32, attributes: &str) -> String {
    format!(
        r#"<table:table-row table:number-rows-repeated="{rows}"><table:table-cell table:number-columns-repeated="{columns}" {attributes}/></table:table-row>"#
    )
}

#[test]
fn workbooks_read_as_their_csv() {
    assert_eq!(
        matches(archive(&xlsx(&[("Notes", "Rules,none"), ("Results", &format!("League\n\n{CLEAN}"))]))),
        matches(CLEAN)
    );
    // LibreOffice ends a formatted sheet with a million empty rows.
    assert_eq!(matches(archive(&ods(CLEAN, &repeated_ods_row(1_048_000, 1024, "")))), matches(CLEAN));
}

#[test]
fn several_sheets_need_a_choice() {
    let book = archive(&xlsx(&[("Spring", "winner,loser\nAna,Ben"), ("Fall", "winner,loser\nCy,Di")]));
    assert_eq!(
        refusal(&book),
        "log: several sheets could be meant: choose one or more of --sheet \"Spring\" --sheet \"Fall\""
    );
    let chosen = options(|options| options.sheets = vec!["fall".into(), "1".into()]);
    assert_eq!(matches_with(&book, &chosen), ["1 Cy #1 | Di #2", "2 Ana #1 | Ben #2"]);
}

#[test]
fn a_bad_cell_is_named_by_sheet_and_row() {
    let book = archive(&xlsx(&[("Spring", "\n\nwinner,loser\n\nAna,Ana")]));
    assert_eq!(refusal(book), "log sheet \"Spring\" line 5: \"Ana\" is on both teams");
}

#[test]
fn workbooks_that_expand_hugely_are_refused() {
    let mut padded = xlsx(&[("Results", CLEAN)]);
    padded[0].1.push_str(&" ".repeat(65 << 20));
    assert!(refusal(archive(&padded)).contains("unpacks to over 64 MB"));

    let number = r#"office:value-type="float" office:value="1""#;
    assert!(
        refusal(archive(&ods(CLEAN, &repeated_ods_row(1_000_000, 90, number))))
            .contains("over 4 million cells")
    );
    let far_cell = format!(
        r#"<table:table-row><table:table-cell table:number-columns-repeated="16000"/><table:table-cell {number}/></table:table-row>"#
    );
    assert!(refusal(archive(&ods(CLEAN, &far_cell.repeat(1200)))).contains("over 4 million cells"));
    let long_text = format!(r#"office:value-type="string" office:string-value="{}""#, "x".repeat(10_000));
    assert!(
        refusal(archive(&ods(CLEAN, &repeated_ods_row(100_000, 2, &long_text)))).contains("unpacks to over")
    );
}

#[test]
fn endless_sheets_are_refused() {
    assert!(refusal(archive(&xlsx(&[("Results", ""); 1001]))).contains("the limit of 1000 sheets"));
    let mut book = xlsx(&[("Results", CLEAN)]);
    let again = r#"<sheet name="Again" sheetId="2" r:id="r1"/>"#.repeat(100);
    book.iter_mut().for_each(|(_, xml)| *xml = xml.replace("<sheets>", &format!("<sheets>{again}")));
    assert_eq!(refusal(archive(&book)), "log: the workbook is damaged: it lists more sheets than it holds");
}
