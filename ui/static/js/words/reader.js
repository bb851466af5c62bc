// The words of the reader and the search: in simplified Chinese, traditional Chinese and Japanese.

export default {
  "just now": ["刚刚", "剛剛", "たった今"],
  "line {first}": ["第 {first} 行", "第 {first} 行", "{first} 行目"],
  "lines {first}–{last}": ["第 {first}–{last} 行", "第 {first}–{last} 行", "{first}–{last} 行目"],
  Copied: ["已复制", "已複製", "コピーしました"],
  "The browser refused to copy": ["浏览器拒绝了复制", "瀏覽器拒絕了複製", "ブラウザーがコピーを拒否しました"],
  "Copy the code": ["复制代码", "複製程式碼", "コードをコピー"],
  "Switch to the dark theme": ["切换到深色主题", "切換為深色主題", "ダークテーマに切り替える"],
  "Switch to the light theme": ["切换到浅色主题", "切換為淺色主題", "ライトテーマに切り替える"],
};
