// Drawn figures, so that the screenshot shows no real person. The model never learnt drawings, so they differ widely.

interface Figure {
  x: number;
  y: number;
  tilt: number;
  skin: string;
  shade: string;
  hair: string;
  shirt: string;
  iris: string;
  /** Half the width of the head, which is 300 high. */
  width: number;
  behind?: string;
  front: string;
}

const FIGURES: Figure[] = [
  {
    x: 420,
    y: 340,
    tilt: -5,
    width: 104,
    skin: '#f3c6a5',
    shade: '#cf9270',
    hair: '#8a3b1c',
    shirt: '#2f7f79',
    iris: '#3f7355',
    behind: 'M-138 230C-170 40-165-185 0-185S170 40 138 230Z',
    front: 'M-112 10C-135-130-60-172 10-168C90-165 135-100 112 10C100-50 70-85 35-112C-10-70-85-70-112 10Z',
  },
  {
    x: 850,
    y: 300,
    tilt: 2,
    width: 114,
    skin: '#a86d47',
    shade: '#74452a',
    hair: '#1d1512',
    shirt: '#d9a441',
    iris: '#33200f',
    front:
      'M-116-15C-140-140-70-182 0-182S140-140 116-15C105-60 104-90 80-104Q0-120-80-104C-104-90-105-60-116-15ZM-112 30C-105 120-55 168 0 168S105 120 112 30C95 75 70 80 52 62Q0 44-52 62C-70 80-95 75-112 30ZM-46 76Q0 60 46 76Q40 112 0 114Q-40 112-46 76Z',
  },
];

function eye(side: number, { iris, hair, shade }: Figure): string {
  return `<g transform="translate(${side * 45} -18) scale(${side} 1)">
    <ellipse cy="-3" rx="32" ry="20" fill="${shade}" opacity=".6" filter="url(#soft)"/>
    <path d="M-22 2Q0-18 23 0Q2 13-22 2Z" fill="#f7f2ee"/>
    <circle cy="-1" r="9.5" fill="${iris}"/><circle cy="-1" r="4.5" fill="#111"/>
    <circle cx="${side * 3}" cy="-4" r="2" fill="#fff"/>
    <path d="M-22 2Q0-19 24 0" fill="none" stroke="#2b1a14" stroke-width="3.5" stroke-linecap="round"/>
    <path d="M-24-26Q4-40 30-23" fill="none" stroke="${hair}" stroke-width="8" stroke-linecap="round"/></g>`;
}

function figure(one: Figure, index: number): string {
  const { x, y, tilt, skin, shade, hair, shirt, width: w } = one;
  return `<radialGradient id="skin${index}" cy=".42" r=".62"><stop offset=".55" stop-color="${skin}"/><stop offset="1" stop-color="${shade}"/></radialGradient>
  <g transform="translate(${x} ${y}) rotate(${tilt})">
    <path d="${one.behind ?? ''}" fill="${hair}"/>
    <path d="M-190 480C-195 260-150 225-50 200H50C150 225 195 260 190 480Z" fill="${shirt}"/>
    <path d="M-50 100V205Q0 262 50 205V100Z" fill="${shade}"/>
    <ellipse cx="${-w}" cy="8" rx="14" ry="30" fill="${shade}"/><ellipse cx="${w}" cy="8" rx="14" ry="30" fill="${shade}"/>
    <path d="M${-w}-20C${-w}-190 ${w}-190 ${w}-20C${w} 90 55 150 0 150S${-w} 90 ${-w}-20Z" fill="url(#skin${index})"/>
    ${eye(-1, one)}${eye(1, one)}
    <path d="M-10-15L-22 42Q0 56 22 42L10-15L14 36H-14Z" fill="${shade}" filter="url(#soft)"/>
    <path d="M-18 42Q-10 40-6 46Q0 49 6 46Q10 40 18 42" fill="none" stroke="#5a3220" stroke-width="3" stroke-linecap="round" opacity=".7"/>
    <path d="${one.front}" fill="${hair}" fill-rule="evenodd"/>
    <path d="M-38 80Q0 74 38 80Q24 104 0 104T-38 80Z" fill="#b0524f"/><path d="M-31 82Q0 81 31 82Q0 100-31 82Z" fill="#fff"/></g>`;
}

export const DRAWING = `<svg xmlns="http://www.w3.org/2000/svg" width="1280" height="720">
  <filter id="soft" x="-50%" y="-50%" width="200%" height="200%"><feGaussianBlur stdDeviation="4"/></filter>
  <linearGradient id="wall" x2="0" y2="1"><stop stop-color="#dfe8ee"/><stop offset="1" stop-color="#b4c4d0"/></linearGradient>
  <rect width="1280" height="720" fill="url(#wall)"/>${FIGURES.map(figure).join('')}</svg>`;
