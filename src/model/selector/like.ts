const anyText = Symbol('%');
const anyCharacter = Symbol('_');
type Piece = string | typeof anyText | typeof anyCharacter;

/** Goes back only to the latest %, so the work is bounded by the two lengths multiplied. */
export function like(text: string, pattern: string, escape: string | null): boolean {
  const characters = [...text];
  const pieces = piecesOf(pattern, escape);
  let piece = 0;
  let retry: { piece: number; at: number } | undefined;
  for (let at = 0; at < characters.length;) {
    if (pieces[piece] === anyText) retry = { piece: ++piece, at };
    else if (pieces[piece] === anyCharacter || pieces[piece] === characters[at]) {
      piece++;
      at++;
    } else if (retry) {
      piece = retry.piece;
      at = ++retry.at;
    } else return false;
  }
  return pieces.slice(piece).every((rest) => rest === anyText);
}

/** The escape character is an ordinary one unless %, _ or itself follows it. */
function piecesOf(pattern: string, escape: string | null): Piece[] {
  const characters = [...pattern];
  const pieces: Piece[] = [];
  for (let at = 0; at < characters.length; at++) {
    const [character = '', next = ''] = characters.slice(at, at + 2);
    if (character === escape && ['%', '_', escape].includes(next)) {
      pieces.push(next);
      at++;
    } else pieces.push(character === '%' ? anyText : character === '_' ? anyCharacter : character);
  }
  return pieces;
}
