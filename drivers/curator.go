package drivers

var curator = Family{Name: "curator"}
