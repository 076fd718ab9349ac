package drivers

var python = Family{Name: "python"}
