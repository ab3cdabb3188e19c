export const BOARDS = [
  { name: "MicaZ", baudRate: 57_600 },
  { name: "IRIS", baudRate: 57_600 },
  { name: "TelosB", baudRate: 115_200 },
  { name: "ESP32", baudRate: 115_200 },
  { name: "Arduino", baudRate: 9_600 },
];

export const BAUD_RATES = [
  9_600, 19_200, 38_400, 57_600, 74_880, 115_200, 230_400, 460_800, 921_600,
];
